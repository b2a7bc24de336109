package io.orrery.storage;

import static io.orrery.storage.TestStore.EPK;
import static io.orrery.storage.TestStore.commit;
import static io.orrery.storage.TestStore.step;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.protobuf.ByteString;
import io.orrery.model.Containers;
import io.orrery.proto.api.ReplicaDigest;
import io.orrery.proto.catalog.Container;
import io.orrery.proto.log.Commit;
import io.orrery.proto.log.CopyChunk;
import io.orrery.proto.log.IndexState;
import io.orrery.proto.log.Item;
import io.orrery.proto.log.Mutation;
import io.orrery.proto.log.Rollback;
import io.orrery.proto.log.Step;
import io.orrery.proto.log.StoredRecord;
import io.orrery.protocol.Ledger;
import io.orrery.query.KeyRange;
import io.orrery.query.Page;
import io.orrery.query.PageRequest;
import io.orrery.query.Query;
import io.orrery.query.QueryTarget;
import io.orrery.query.index.EditedPartition;
import io.orrery.query.index.IndexPolicy;
import io.orrery.query.index.PartitionReader;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Random writes, rollbacks and changes of policy on a real store, against a store with no index.
 */
class IndexUpkeepTest {
  private static final String SPECIAL =
      "'compositeIndexes':[[{'path':'/a'},{'path':'/b','order':'descending'}]],"
          + "'spatialIndexes':[{'path':'/at/*'}]";
  private static final Container RICH = container("{" + SPECIAL + "}");
  private static final IndexPolicy NONE = IndexPolicy.of(container("{'indexingMode':'none'}"));
  private static final List<IndexPolicy> POLICIES =
      List.of(
          IndexPolicy.DEFAULT,
          NONE,
          IndexPolicy.of(RICH),
          IndexPolicy.of(
              container(
                  "{'includedPaths':[{'path':'/b/*'}],'excludedPaths':[{'path':'/*'}],"
                      + SPECIAL
                      + "}")));
  private static final String LONG = "'" + "x".repeat(70);
  private static final List<String> VALUES =
      List.of("null", "true", "0", "1", "2.5", "-3", "''", "'a'", "'ab'", LONG + "1'", LONG + "2'");
  private static final List<String> QUERIES =
      List.of(
          "SELECT c.id, c._ts FROM c WHERE c.a = $",
          "SELECT VALUE c.id FROM c WHERE c.a > $ OR c.b.x IN ($, $)",
          "SELECT VALUE c.id FROM c WHERE c.a = $ AND c.b <= $",
          "SELECT VALUE c.id FROM c WHERE ARRAY_CONTAINS(c.b, $)",
          "SELECT VALUE c.id FROM c WHERE STARTSWITH(c.b, 'a') AND NOT IS_DEFINED(c.a)",
          "SELECT VALUE COUNT(1) FROM c",
          "SELECT VALUE COUNT(1) FROM c WHERE c.b >= $",
          "SELECT VALUE MAX(c._ts) FROM c",
          "SELECT VALUE c.id FROM c WHERE ST_DISTANCE(c.at,"
              + " {'type':'Point','coordinates':[3,3]}) < 200000",
          "SELECT VALUE c.id FROM c ORDER BY c.a",
          "SELECT TOP 30 VALUE c.id FROM c ORDER BY c.b DESC",
          "SELECT VALUE c.id FROM c WHERE c.a = $ ORDER BY c.a, c.b DESC");
  private static final int IDS = 1000;

  @TempDir Path folder;
  private final List<Commit> commits = new ArrayList<>();
  private Random random = new Random(0);
  private long lastLsn;
  private long lastNumber;

  @ParameterizedTest
  @ValueSource(longs = {1, 2})
  void indexedAnswersAreThoseOfAScanAndEveryReplicaHasTheSameIndex(long seed) throws IOException {
    random = new Random(seed);
    int duringRebuilds = 0;
    long indexEntries = 0;
    try (TestStore replica = new TestStore(folder.resolve("replica"));
        TestStore straight = new TestStore(folder.resolve("straight"));
        TestStore copy = new TestStore(folder.resolve("copy"))) {
      replica.apply(List.of(writes(3 * IDS)));
      for (int entry = 0; entry < 20; entry++) {
        replica.apply(entry(replica));
        duringRebuilds += replica.store.records().coverage().state().hasRebuild() ? 1 : 0;
        indexEntries += compareAnswers(replica);
        if (entry % 10 == 5) {
          replica.flush();
          copyWhole(replica, copy);
          assertThat(copy.digest()).isEqualTo(digest(replica));
        }
      }

      commits.forEach(commit -> straight.apply(commit.toBuilder()));
      assertThat(digest(replica)).isEqualTo(straight.digest());
    }
    assertThat(duringRebuilds).isPositive();
    assertThat(indexEntries).isPositive();
  }

  @Test
  void aFlushTakesTheIndexWithTheItems() {
    try (TestStore replica = new TestStore(folder)) {
      replica.fill(3, 1 << 20);
      replica.store.startFlush();
      await()
          .ignoreExceptions()
          .until(() -> Rocks.peek(folder, TestStore.BUDGET, Keys.STATE) != null);
    }
    try (TestStore reopened = new TestStore(folder)) {
      long indexed = reopened.store.records().read(PartitionReader::itemCount);
      assertThat(indexed).isEqualTo(3);
    }
  }

  private ReplicaDigest digest(TestStore replica) {
    replica.apply(List.of(log(nextCommit().setDigest(true))));
    try (PendingDigest pending = replica.digests.remove(0)) {
      return pending.compute();
    }
  }

  /** As a leader does, it decides a rebuild's step on applied state, ahead of pending writes. */
  private List<Step> entry(TestStore replica) {
    List<Step> steps = new ArrayList<>(List.of(writes(20)));
    if (random.nextInt(3) > 0) {
      IndexPolicy policy = POLICIES.get(random.nextInt(POLICIES.size()));
      IndexState next =
          replica.store.records().read(now -> now.nextStep(policy, lastLsn, lastNumber + 1));
      steps.add(log(nextCommit().setIndex(next)));
      steps.add(writes(20));
    }
    if (random.nextInt(3) == 0) {
      int kept = Math.max(1, commits.size() - 1 - random.nextInt(5));
      long lsn = commits.get(kept).getPreviousLsn();
      commits.subList(kept, commits.size()).clear();
      steps.add(step().setRollback(Rollback.newBuilder().setLsn(lsn)).build());
    }
    return steps;
  }

  private Step writes(int count) {
    Commit.Builder commit = nextCommit();
    Map<String, Item> items = items();
    for (int i = 0; i < count; i++) {
      String id = "id" + random.nextInt(IDS);
      Item old = items.remove(id);
      Item.Builder item = Item.newBuilder().setNumber(old == null ? ++lastNumber : old.getNumber());
      Mutation.Builder mutation = commit.addMutationsBuilder().setEpk(EPK).setId(id);
      if (old != null && random.nextInt(4) == 0) {
        mutation.setKind(Mutation.Kind.DELETE).setItem(item);
      } else {
        items.put(id, item.setLsn(lastLsn).setTimestamp(lastLsn).setBody(body(id)).build());
        mutation.setKind(old == null ? Mutation.Kind.CREATE : Mutation.Kind.REPLACE).setItem(item);
      }
    }
    return log(commit);
  }

  private ByteString body(String id) {
    String members =
        pick(List.of("", ",'a':$", ",'a':$"))
            + pick(List.of("", ",'b':$", ",'b':$", ",'b':[$,$,$]", ",'b':{'x':$}"))
            + ",'at':{'type':'Point','coordinates':[%d,%d]}"
                .formatted(random.nextInt(9), random.nextInt(9));
    return ByteString.copyFromUtf8(fill("{'id':'" + id + "'" + members + "}"));
  }

  /** Returns how many index entries the store read. */
  private long compareAnswers(TestStore replica) {
    EditedPartition plain = EditedPartition.empty(NONE);
    items().forEach((id, item) -> plain.put(EPK.concat(ByteString.copyFromUtf8(id)), item));
    long[] indexEntries = {0};
    for (String template : QUERIES.stream().filter(any -> random.nextBoolean()).toList()) {
      String text = fill(template);
      Query query = Query.prepare(text, ByteString.EMPTY, QueryTarget.of(RICH));
      List<String> expected = rows(-1, page -> query.run(plain.reader(), page));
      List<String> found =
          rows(
              random.nextInt(150, 500),
              request -> {
                Page page = replica.store.records().read(now -> query.run(now, request));
                indexEntries[0] += page.metrics().indexEntries();
                return page;
              });
      if (!text.contains("ORDER BY")) {
        expected.sort(null);
        found.sort(null);
      }
      assertThat(found).as(text).isEqualTo(expected);
    }
    return indexEntries[0];
  }

  private static List<String> rows(int pageSize, Function<PageRequest, Page> run) {
    List<String> rows = new ArrayList<>();
    String continuation = "";
    do {
      Page page = run.apply(PageRequest.first(KeyRange.ALL, pageSize).from(continuation));
      page.rows().forEach(row -> rows.add(row.toStringUtf8()));
      continuation = page.continuation();
    } while (!continuation.isEmpty());
    return rows;
  }

  private static void copyWhole(TestStore from, TestStore to) {
    try (Ledger.Copy source = from.store.changeLog().openCopy()) {
      CopyChunk.Builder chunk = CopyChunk.newBuilder().setId(1);
      for (List<StoredRecord> records; !(records = source.next(40_000)).isEmpty(); ) {
        to.apply(step().setCopy(chunk.clearRecords().addAllRecords(records)));
        chunk.setIndex(chunk.getIndex() + 1);
      }
      to.apply(step().setCopy(chunk.clearRecords().setState(source.state())));
    }
  }

  private Map<String, Item> items() {
    Map<String, Item> items = new HashMap<>();
    for (Commit commit : commits) {
      for (Mutation change : commit.getMutationsList()) {
        items.compute(
            change.getId(),
            (id, old) -> change.getKind() == Mutation.Kind.DELETE ? null : change.getItem());
      }
    }
    return items;
  }

  private Commit.Builder nextCommit() {
    return commit(++lastLsn, commits.isEmpty() ? 0 : commits.get(commits.size() - 1).getLsn());
  }

  private Step log(Commit.Builder commit) {
    commits.add(commit.build());
    return step().setCommit(commit).build();
  }

  private String fill(String template) {
    String filled = template;
    while (filled.contains("$")) {
      filled = filled.replaceFirst("\\$", pick(VALUES));
    }
    return filled.replace('\'', '"');
  }

  private String pick(List<String> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  private static Container container(String policy) {
    String definition = "{'id':'c','partitionKey':{'paths':['/k']},'indexingPolicy':%s}";
    return Containers.parse(
        ByteString.copyFromUtf8(definition.formatted(policy).replace('\'', '"')));
  }
}
