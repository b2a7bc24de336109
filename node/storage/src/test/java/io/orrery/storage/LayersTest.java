package io.orrery.storage;

import static io.orrery.storage.TestStore.step;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import io.orrery.proto.api.ExportCursor;
import io.orrery.proto.api.ReplicaDigest;
import io.orrery.proto.api.SavedItem;
import io.orrery.proto.api.SavedItems;
import io.orrery.proto.log.Commit;
import io.orrery.proto.log.CopyChunk;
import io.orrery.proto.log.Item;
import io.orrery.proto.log.Mark;
import io.orrery.proto.log.Mutation;
import io.orrery.proto.log.ReplicaState;
import io.orrery.proto.log.Rollback;
import io.orrery.proto.log.Step;
import io.orrery.proto.log.Verdict;
import io.orrery.query.index.IndexedPartition;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A region with tentative writes, against a plain store that has only the hub's log. */
class LayersTest {
  private static final int ORIGIN = 2;

  @TempDir Path folder;

  private final List<Commit> log = new ArrayList<>();
  private final List<Commit> tentative = new ArrayList<>();
  private Random random;
  private long counter;

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3, 4})
  void itShowsItsOwnWritesOverTheLogAndHasTheLogBeneath(long seed) throws IOException {
    random = new Random(seed);
    try (TestStore region = new TestStore(folder.resolve("region"));
        TestStore plain = new TestStore(folder.resolve("plain"))) {
      for (int entry = 0; entry < 150; entry++) {
        List<Step> steps = Stream.generate(this::nextStep).limit(1 + random.nextInt(4)).toList();
        region.apply(steps);
        plain.apply(steps.stream().map(step -> step.toBuilder().clearTentative().build()).toList());

        List<Commit> waiting = tentative.subList(decided(), tentative.size());
        assertThat(region.store.changeLog().tentativeAfter(0, Integer.MAX_VALUE))
            .isEqualTo(waiting);
        Collection<Item> shown = items(Stream.concat(log.stream(), waiting.stream())).values();
        assertThat(region.items()).containsExactlyElementsOf(shown);
        assertThat(region.store.records().<Long>read(IndexedPartition::itemCount))
            .isEqualTo(shown.size());
        assertThat(feed(region)).isEqualTo(feed(plain));
        assertThat(export(region))
            .containsExactlyElementsOf(plain.items().stream().map(Item::getBody).toList());
        assertThat(region.conflicts()).isEqualTo(plain.conflicts());
        assertThat(digests(region)).isEqualTo(digests(plain));
      }
      assertThat(decided()).isPositive();
    }
  }

  @Test
  void aWholeCopyKeepsTheWritesThatItDoesNotDecide() {
    random = new Random(1);
    try (TestStore region = new TestStore(folder)) {
      region.apply(Stream.generate(this::nextTentative).limit(3).toList());
      ReplicaState.Builder copied =
          ReplicaState.newBuilder()
              .setLsn(9)
              .putMarks(ORIGIN, Mark.newBuilder().setSequence(1).build());
      region.apply(step().setCopy(CopyChunk.newBuilder().setId(1).setState(copied)));
      assertThat(region.store.changeLog().tentativeAfter(0, Integer.MAX_VALUE))
          .isEqualTo(tentative.subList(1, 3));
      assertThat(region.items()).isEmpty();
    }
  }

  private static List<ByteString> export(TestStore store) throws IOException {
    ExportCursor all =
        ExportCursor.newBuilder().setEnd(ByteString.copyFrom(new byte[] {-1})).build();
    return SavedItems.parseFrom(store.store.records().export(all).getItems())
        .getItemsList()
        .stream()
        .map(SavedItem::getBody)
        .toList();
  }

  private Step nextStep() {
    int choice = random.nextInt(10);
    if (choice < 3) {
      return nextTentative();
    }
    if (choice == 3 && !log.isEmpty()) {
      List<Commit> undone =
          log.subList(Math.max(0, log.size() - 1 - random.nextInt(3)), log.size());
      Rollback.Builder rollback = Rollback.newBuilder().setLsn(undone.get(0).getPreviousLsn());
      undone.stream()
          .filter(Commit::hasVerdict)
          .limit(1)
          .forEach(first -> rollback.addVerdicts(first.getVerdict()));
      undone.clear();
      return step().setRollback(rollback).build();
    }
    Commit.Builder commit =
        TestStore.commit(++counter, log.isEmpty() ? 0 : log.get(log.size() - 1).getLsn());
    if (choice < 8 && decided() < tentative.size()) {
      commit.setVerdict(
          Verdict.newBuilder()
              .setOrigin(ORIGIN)
              .setSequence(decided() + 1)
              .setPrevious(Mark.newBuilder().setSequence(decided())));
    }
    if (choice == 9) {
      commit.setDigest(true);
    } else {
      change(commit, items(log.stream()), commit.getLsn());
    }
    log.add(commit.build());
    return step().setCommit(commit).build();
  }

  private Step nextTentative() {
    Commit.Builder commit = Commit.newBuilder().setOrigin(ORIGIN).setLsn(tentative.size() + 1);
    change(commit, items(Stream.concat(log.stream(), tentative.stream().skip(decided()))), 0);
    tentative.add(commit.build());
    return step().setTentative(commit).build();
  }

  /** Both layers use few ids and unique keys, so that they meet on them. */
  private void change(Commit.Builder commit, Map<String, Item> seen, long lsn) {
    random
        .ints(0, 5)
        .distinct()
        .limit(1 + random.nextInt(2))
        .forEach(
            n -> {
              Item before = seen.get("id" + n);
              Mutation.Kind kind =
                  before == null
                      ? Mutation.Kind.CREATE
                      : random.nextInt(3) == 0 ? Mutation.Kind.DELETE : Mutation.Kind.REPLACE;
              Mutation.Builder mutation =
                  TestStore.mutation(kind, "id" + n, "v" + random.nextInt(3)).toBuilder()
                      .setDisplaces(lsn != 0 && random.nextInt(4) == 0);
              mutation
                  .getItemBuilder()
                  .setLsn(lsn)
                  .setNumber(before == null ? ++counter : before.getNumber())
                  .setTtl(random.nextInt(2))
                  .addUnique(ByteString.copyFromUtf8("u" + random.nextInt(2)));
              commit.addMutations(mutation);
            });
  }

  private int decided() {
    return (int) log.stream().filter(Commit::hasVerdict).count();
  }

  private static Map<String, Item> items(Stream<Commit> commits) {
    Map<String, Item> items = new TreeMap<>();
    commits
        .flatMap(commit -> commit.getMutationsList().stream())
        .forEach(mutation -> items.compute(mutation.getId(), (id, old) -> Layers.result(mutation)));
    return items;
  }

  private static List<Item> feed(TestStore replica) {
    Records records = replica.store.records();
    return records.read(
        partition -> {
          List<Item> items = new ArrayList<>();
          partition
              .lookups()
              .visitWrittenAfter(0, entry -> items.add(records.confirmedItem(entry.place())));
          return items;
        });
  }

  private static List<ReplicaDigest> digests(TestStore replica) {
    List<ReplicaDigest> digests = replica.digests.stream().map(PendingDigest::compute).toList();
    replica.digests.forEach(PendingDigest::close);
    replica.digests.clear();
    return digests;
  }
}
