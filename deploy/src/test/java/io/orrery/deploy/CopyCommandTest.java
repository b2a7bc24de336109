package io.orrery.deploy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.orrery.client.BulkWriter;
import io.orrery.client.Capacity;
import io.orrery.client.ChangeFeed;
import io.orrery.client.Container;
import io.orrery.client.ContainerSpec;
import io.orrery.client.Key;
import io.orrery.proto.api.ConsistencyLevel;
import io.orrery.replication.Quotas;
import io.orrery.replication.Tuning;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** {@code orrery copy}, at the weakest level and with a change log of 4 MB. */
class CopyCommandTest {
  private static final Duration PATIENCE = Duration.ofSeconds(60);

  @RegisterExtension
  static final OneNode NODE =
      new OneNode(
          options ->
              options
                  .consistency(ConsistencyLevel.EVENTUAL)
                  .tuning(
                      new Tuning(
                          Tuning.DEFAULT.logRetention(),
                          4 << 20,
                          Tuning.DEFAULT.checkpointBytes(),
                          Tuning.DEFAULT.rebuildAfter(),
                          Tuning.DEFAULT.minFreeBytes(),
                          new Quotas(
                              false, Quotas.DEFAULT.partitionBytes(), Quotas.DEFAULT.keyBytes()))));

  record Order(String id, String shop, String city, int day) {}

  private static Container source(String id) {
    return NODE.create(ContainerSpec.of(id, "/shop").withCapacity(Capacity.manual(12_000)));
  }

  private static Container target(Container source) {
    return NODE.client.container("app", source.id() + "-copy");
  }

  private static String[] arguments(Container source, String options) {
    String words = "copy --database app --container %s --to %s-copy %s";
    return Stream.concat(
            Stream.of(words.formatted(source.id(), source.id(), options).split(" ")),
            Stream.of("--data", NODE.folder.toString()))
        .toArray(String[]::new);
  }

  private static CommandRun copy(Container source, String options) {
    CommandRun run = CommandRun.of(arguments(source, options));
    assertThat(run.exitCode()).as(run.err()).isZero();
    return run;
  }

  private static String refusal(Container source, String options) {
    CommandRun run = CommandRun.of(arguments(source, options));
    assertThat(run.exitCode()).as(run.out()).isEqualTo(1);
    return run.err();
  }

  /** Every item, as it is in the source whatever id it has here. */
  private static List<String> contents(Container container) {
    return container.items().pageSize(1000).stream()
        .map(item -> item.as(Order.class).toString().replaceFirst("~\\w+", ""))
        .sorted()
        .toList();
  }

  /** Random upserts and deletes, among few enough ids and cities that many collide and move. */
  private static void churn(Container source, Random random, int operations, int ids) {
    BulkWriter bulk = source.bulkWriter().execute();
    for (int i = 0; i < operations; i++) {
      Order order =
          new Order("o" + random.nextInt(ids), "s" + random.nextInt(4), "c" + random.nextInt(3), i);
      bulk.add(
          random.nextInt(4) == 0
              ? source.delete(order.id(), Key.of(order.shop()))
              : source.upsert(order));
    }
    bulk.flushAsync().exceptionally(deletedWhatWasAbsent -> null).join();
  }

  @Test
  void makesASyntheticKeyAndThenAppliesMovesAndDeletes() {
    Container source = source("joined");
    source
        .create("{\"price\":1.10,\"id\":\"a\",\"shop\":\"s\",\"city\":\"Łódź\",\"day\":7}")
        .execute();
    source.create("{\"id\":\"b\",\"shop\":\"s\",\"day\":7}").execute();
    source.create(new Order("c", "t", "Oslo", 1)).execute();
    String options = "--partition-key /key --join /city,/day";

    assertThat(copy(source, options).out()).contains("3 items and 0 changes");
    assertThat(target(source).read("a", Key.of("Łódź-7")).execute().item().toString())
        .contains("\"price\":1.10");
    assertThat(target(source).read("b", Key.of("-7")).execute().status()).isEqualTo(200);

    source.upsert(new Order("c", "t", "Oslo", 2)).execute();
    source.delete("b", Key.of("s")).execute();

    assertThat(copy(source, options).out()).contains("0 items and 2 changes");
    assertThat(contents(target(source))).isEqualTo(contents(source));
    assertThat(target(source).read("c", Key.of("Oslo-2")).execute().status()).isEqualTo(200);
    assertThat(refusal(source, "--join /city")).contains("was begun with --join /city,/day");
  }

  @Test
  void anIdThatIsTakenCostsNoItemAndIsInheritedWhenItComesFree() {
    Container source = source("twins");
    source.create(new Order("a", "first", "c", 1)).execute();
    copy(source, "--partition-key /id");
    source.create(new Order("a", "second", "c", 2)).execute();

    CommandRun collided = copy(source, "");
    assertThat(collided.err()).contains("the copy of a/[\"second\"] has the id a~");
    assertThat(collided.out()).contains("theirs is taken under the new key: 1");
    assertThat(contents(target(source))).isEqualTo(contents(source));

    source.delete("a", Key.of("first")).execute();
    copy(source, "");
    assertThat(target(source).items().stream().map(item -> item.as(Order.class)))
        .containsExactly(new Order("a", "second", "c", 2));
  }

  @Test
  void stopsAtWhatItCannotCopyAndLeavesOthersItemsAlone() {
    Container source = source("bad");
    source.create("{\"id\":\"a\",\"shop\":\"s\",\"city\":[]}").execute();
    Container target = NODE.create(ContainerSpec.of("bad-copy", "/city"));
    target.create(new Order("mine", "s", "c", 1)).execute();

    assertThat(refusal(source, "")).contains("already has items");
    target.delete("mine", Key.of("c")).execute();
    assertThat(refusal(source, "")).contains("Cannot copy the item a/[\"s\"]", "--restart");

    source.upsert(new Order("a", "s", "c", 1)).execute();
    copy(source, "--restart");
    assertThat(contents(target)).isEqualTo(contents(source));
  }

  @Test
  void aPositionThatTheLogHasDroppedCostsANewPassAndNoDelete() {
    Container source = source("late");
    Random random = new Random(1);
    churn(source, random, 100, 20);
    copy(source, "--partition-key /city");
    ChangeFeed feed = source.changes().allVersionsAndDeletes().key(Key.of("s0"));
    churn(source, random, 100, 20);
    String position = feed.firstPage().execute().continuation();
    String filler = "{\"id\":\"filler\",\"shop\":\"s0\",\"text\":\"" + "x".repeat(1 << 20) + "\"}";
    IntStream.range(0, 4).forEach(i -> source.upsert(filler).minimal().execute());
    source.delete("filler", Key.of("s0")).execute();
    await()
        .atMost(PATIENCE)
        .until(() -> feed.page(position).executeAsync().handle((page, e) -> e != null).join());

    assertThat(copy(source, "").err()).contains("all is copied again");
    assertThat(contents(target(source))).isEqualTo(contents(source));
  }

  @Test
  void followsWritesThatBeganBeforeItUntilAnotherRunTakesOver() {
    Container source = source("busy");
    Random random = new Random(2);
    churn(source, random, 2500, 1500);
    NODE.create(ContainerSpec.of("busy-copy", "/city"));

    CompletableFuture<CommandRun> follower =
        CompletableFuture.supplyAsync(
            () -> CommandRun.of(arguments(source, "--follow")), task -> new Thread(task).start());
    IntStream.range(0, 10).forEach(round -> churn(source, random, 150, 1500));
    List<String> expected = contents(source);

    await()
        .atMost(PATIENCE)
        .until(() -> follower.isDone() || contents(target(source)).equals(expected));
    assertThat(follower).isNotDone();
    copy(source, "");
    assertThat(follower.join().err()).contains("has taken over");
    assertThat(contents(target(source))).isEqualTo(expected);
  }

  @Test
  @Tag("extended")
  void survivesBeingKilledAgainAndAgain() throws IOException {
    Container source = source("killed");
    Random random = new Random(3);
    churn(source, random, 15_000, 6000);
    Container target = NODE.create(ContainerSpec.of("killed-copy", "/city"));
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(
        List.of("-XX:TieredStopAtLevel=1", "-cp", System.getProperty("java.class.path")));
    command.add(Orrery.class.getName());
    command.addAll(List.of(arguments(source, "--follow")));

    for (int kill = 0; kill < 10; kill++) {
      ChangeFeed written = target.changes().fromNow().pageSize(3000);
      String before = written.firstPage().execute().continuation();
      int enough = random.nextInt(1, kill < 5 ? 1500 : 300);
      churn(source, random, 600, 6000);
      Process process =
          new ProcessBuilder(command)
              .inheritIO()
              .redirectOutput(ProcessBuilder.Redirect.DISCARD)
              .start();
      try {
        await()
            .atMost(PATIENCE)
            .pollInterval(Duration.ofMillis(10))
            .until(
                () -> {
                  churn(source, random, 2, 6000);
                  return written.page(before).execute().changes().size() >= enough;
                });
      } finally {
        process.destroyForcibly().onExit().join();
      }
    }

    copy(source, "");
    assertThat(contents(target)).isEqualTo(contents(source));
  }
}
