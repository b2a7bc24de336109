package io.orrery.deploy.demo;

import static com.google.common.base.Verify.verify;
import static io.orrery.proto.api.ConsistencyLevel.BOUNDED_STALENESS;
import static io.orrery.proto.api.ConsistencyLevel.CONSISTENT_PREFIX;
import static io.orrery.proto.api.ConsistencyLevel.EVENTUAL;
import static io.orrery.proto.api.ConsistencyLevel.SESSION;
import static io.orrery.proto.api.ConsistencyLevel.STRONG;

import com.google.errorprone.annotations.FormatMethod;
import io.orrery.client.Capacity;
import io.orrery.client.ClusterFile;
import io.orrery.client.Container;
import io.orrery.client.ContainerSpec;
import io.orrery.client.Item;
import io.orrery.client.OrreryClient;
import io.orrery.client.Page;
import io.orrery.proto.api.Configure;
import io.orrery.proto.api.ConsistencyLevel;
import io.orrery.proto.api.Fault;
import io.orrery.proto.api.Membership;
import io.orrery.proto.api.PartitionDigests;
import io.orrery.proto.api.ReplicaDigest;
import io.orrery.server.config.Spellings;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.HashSet;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The tour's five stops. It expects a new Strong account whose write region is west. */
public final class Tour {
  public static final String WEST = "west";
  public static final String EAST = "east";
  public static final String EUROPE = "europe";

  private static final List<ConsistencyLevel> LEVELS =
      List.of(STRONG, BOUNDED_STALENESS, SESSION, CONSISTENT_PREFIX, EVENTUAL);
  private static final int ITEMS = 2000;
  private static final int WRITES_AROUND_A_CHANGE = 160;
  private static final Duration RECOVERY_DEADLINE = Duration.ofSeconds(60);

  private final OrreryClient client;
  private final PrintWriter out;
  private final Container readings;

  /** Every item that the cluster has acknowledged and that is not written again. */
  private final Set<Reading> promised = new HashSet<>();

  private Tour(OrreryClient client, PrintWriter out) {
    this.client = client;
    this.out = out;
    ContainerSpec spec =
        ContainerSpec.of("readings", Reading.KEY_PATH).withCapacity(Capacity.SERVERLESS);
    this.readings = client.createDatabase("demo").execute().createContainer(spec).execute();
  }

  public static void run(ClusterFile cluster, PrintWriter out) throws InterruptedException {
    try (OrreryClient client = OrreryClient.builder(cluster).build()) {
      Tour tour = new Tour(client, out);
      tour.load();
      tour.query();
      tour.compareLevels();
      tour.failOver();
      tour.loseRegion();
    }
  }

  private void load() {
    say("%n1. Load items");
    List<Reading> items =
        IntStream.range(0, ITEMS).mapToObj(i -> Reading.numbered("load", i)).toList();
    long start = System.nanoTime();
    items.stream()
        .map(item -> readings.create(item).executeAsync())
        .toList()
        .forEach(CompletableFuture::join);
    say("   Wrote %,d items in west in %.1f s.", ITEMS, secondsSince(start));
    promised.addAll(items);
    checkNothingLost(WEST, EAST, EUROPE);
  }

  private void query() {
    say("%n2. Query them in europe, with no index to declare");
    String top = "SELECT TOP 3 VALUE c[\"value\"] FROM c ORDER BY c[\"value\"] DESC";
    Page<Item> page = readings.query(top).region(EUROPE).firstPage().execute();
    List<Integer> highest = page.items().stream().map(row -> row.as(Integer.class)).toList();
    say("   %s", top);
    say("     %s, having loaded %d items.", highest, page.report().getRetrievedDocuments());
    verify(highest.equals(List.of(ITEMS - 1, ITEMS - 2, ITEMS - 3)), "The sort is wrong");

    String grouped = "SELECT VALUE COUNT(1) FROM c GROUP BY c.station";
    IntSummaryStatistics counts =
        readings.query(grouped).region(EUROPE).stream()
            .mapToInt(row -> row.as(Integer.class))
            .summaryStatistics();
    say("   %s", grouped);
    say("     %d stations with %,d items in all.", counts.getCount(), counts.getSum());
    verify(counts.getSum() == ITEMS, "The groups hold %s items", counts.getSum());
  }

  private void compareLevels() {
    say("%n3. Compare the five consistency levels");
    say(
        "   At each, write a counter in west and read it at once in europe, %d times.%n",
        LevelTrial.ROUNDS);
    say(
        "   %-22s %12s %12s %12s %12s",
        "Level", "Median write", "Median read", "Stale reads", "Most behind");
    // Written under Strong, so that every region has them before the level is weakened.
    LEVELS.forEach(level -> readings.create(counter(level)).execute());
    for (ConsistencyLevel level : LEVELS) {
      setLevel(level);
      LevelTrial trial = LevelTrial.run(readings, level, counter(level), EUROPE);
      String bound = level == BOUNDED_STALENESS ? ", K=" + LevelTrial.MAX_STALENESS_OPS : "";
      say(
          "   %-22s %9.1f ms %9.1f ms %12d %12d",
          Spellings.of(level) + bound,
          trial.writeMillis(),
          trial.readMillis(),
          trial.staleReads(),
          trial.mostBehind());
      verify(
          trial.mostBehind() <= LevelTrial.allowedBehind(level),
          "A %s read was %s writes behind",
          Spellings.of(level),
          trial.mostBehind());
    }
    setLevel(STRONG);
  }

  private void failOver() throws InterruptedException {
    say("%n4. Move the write region to east while an application writes, under Strong");
    Writers writers = Writers.start(readings, "planned");
    writers.awaitMore(WRITES_AROUND_A_CHANGE);
    String writeRegion = client.admin().failover(EAST).execute().getWriteRegion();
    verify(
        writeRegion.equals(EAST), "The write region is %s after a failover to east", writeRegion);
    finish(writers);
    checkNothingLost(WEST, EAST, EUROPE);
  }

  private void loseRegion() throws InterruptedException {
    say("%n5. Lose east, the write region, while the application writes");
    Writers writers = Writers.start(readings, "outage");
    writers.awaitMore(WRITES_AROUND_A_CHANGE);
    client
        .admin()
        .fault(Fault.newBuilder().setKind(Fault.Kind.OUTAGE).setA(EAST).build())
        .execute();
    finish(writers);
    String successor = client.admin().status().execute().getWriteRegion();
    verify(!successor.equals(EAST), "east is still the write region");
    say("   The cluster promoted %s by itself.", successor);
    checkNothingLost(WEST, EUROPE);

    long start = System.nanoTime();
    client.admin().heal().execute();
    while (!isMember(EAST)) {
      verify(secondsSince(start) < RECOVERY_DEADLINE.toSeconds(), "east did not rejoin");
      Thread.sleep(100);
    }
    say("   Brought back, east caught up and rejoined in %.1f s.", secondsSince(start));
    checkNothingLost(EAST);
    checkReplicasAgree();
  }

  private void finish(Writers writers) throws InterruptedException {
    writers.awaitMore(WRITES_AROUND_A_CHANGE);
    List<Reading> written = writers.stop();
    promised.addAll(written);
    say(
        "   %,d writes, none failed; the longest pause was %,d ms.",
        written.size(), writers.longestPause().toMillis());
  }

  private void checkNothingLost(String... regions) {
    for (String region : regions) {
      Set<Reading> found =
          readings.items().region(region).pageSize(-1).stream()
              .map(item -> item.as(Reading.class))
              .collect(Collectors.toSet());
      verify(found.containsAll(promised), "An acknowledged item is missing in %s", region);
    }
    say(
        "   Read back all %,d acknowledged items in %s.",
        promised.size(), String.join(", ", regions));
  }

  private void checkReplicasAgree() {
    int replicas = 0;
    for (PartitionDigests partition : client.admin().verify(readings).execute()) {
      List<String> digests =
          partition.getReplicasList().stream().map(ReplicaDigest::getDigest).distinct().toList();
      verify(digests.size() == 1 && !digests.contains(""), "The replicas differ: %s", partition);
      replicas += partition.getReplicasCount();
    }
    verify(replicas > 0, "No replica gave a digest");
    say("   All %d replicas have the same digest.", replicas);
  }

  private boolean isMember(String name) {
    return client.admin().status().execute().getRegionsList().stream()
        .anyMatch(
            region -> region.getName().equals(name) && region.getMembership() == Membership.MEMBER);
  }

  private void setLevel(ConsistencyLevel level) {
    Configure.Builder policy = Configure.newBuilder().setLevel(level);
    if (level == BOUNDED_STALENESS) {
      policy.setMaxStalenessOps(LevelTrial.MAX_STALENESS_OPS).setMaxStalenessSeconds(5);
    }
    client.admin().configure(policy.build()).execute();
  }

  private static Reading counter(ConsistencyLevel level) {
    return Reading.numbered(Spellings.of(level), 0);
  }

  private static double secondsSince(long startNanos) {
    return (System.nanoTime() - startNanos) / 1e9;
  }

  @FormatMethod
  private void say(String format, Object... arguments) {
    out.println(String.format(Locale.ROOT, format, arguments));
    out.flush();
  }
}
