package io.orrery.chaos.experiment;

import static com.google.common.base.Preconditions.checkState;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.orrery.chaos.cluster.Cluster;
import io.orrery.chaos.cluster.ComposeCluster;
import io.orrery.chaos.cluster.Topology;
import io.orrery.chaos.cluster.Venue;
import io.orrery.chaos.report.Chart;
import io.orrery.chaos.run.OutputFolder;
import io.orrery.client.Capacity;
import io.orrery.client.Container;
import io.orrery.client.ContainerSpec;
import io.orrery.client.Database;
import io.orrery.client.Item;
import io.orrery.client.OrreryClient;
import io.orrery.client.Page;
import io.orrery.proto.api.ConsistencyLevel;
import io.orrery.proto.api.Policy;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The same work under a bad partition key and a good one, on five physical partitions. */
public final class PartitioningExperiment {
  private static final int PARTITIONS = 5;
  private static final Capacity FIVE_PARTITIONS = Capacity.manual(PARTITIONS * 6_000);
  private static final int USERS = 50;
  private static final int REVIEWS = 500;
  private static final int PROVISIONED = 2_000;
  private static final int WRITERS = 64;
  private static final int VEHICLES = 1_000;

  /** A budget that has been idle allows a burst, which is not counted. */
  private static final int SETTLING_SECONDS = 3;

  private record Review(String id, String userName, int stars) {}

  private record Reading(
      String id, String vehicle, String date, String vehicleAndDate, int speed) {}

  private final int seconds;
  private final List<List<String>> rows = new ArrayList<>();
  private final Chart queryCost = new Chart("RU to find one user's reviews", "user");
  private final Chart reached = new Chart("RU/s used, of " + PROVISIONED, "seconds");

  public PartitioningExperiment(Duration each) {
    seconds = (int) each.toSeconds();
  }

  public Results run(Venue venue, Path folder, Consumer<String> progress)
      throws IOException, InterruptedException {
    Policy policy = Policy.newBuilder().setLevel(ConsistencyLevel.SESSION).build();
    Topology topology =
        venue.containers()
            ? new Topology(ComposeCluster.REGIONS, policy, Duration.ZERO)
            : Topology.of(List.of("west"), List.of(1), policy, Duration.ZERO);
    venue.checkFits(topology);
    OutputFolder.claim(folder);
    try (Cluster cluster = venue.start(topology, false, folder.resolve(OutputFolder.CLUSTER));
        OrreryClient client =
            OrreryClient.builder(cluster.file()).timeout(Duration.ofSeconds(100)).build()) {
      Database database = client.createDatabase("partitioning").execute();
      for (String key : List.of("/id", "/userName")) {
        progress.accept("Reviews by " + key);
        reviews(create(database, key), key);
      }
      for (String key : List.of("/date", "/vehicleAndDate")) {
        progress.accept("Telemetry by " + key);
        telemetry(create(database, key), key);
      }
    }
    OutputFolder.discardData(folder);
    Map<String, Chart> charts = new LinkedHashMap<>();
    charts.put("query-cost", queryCost);
    charts.put("throughput", reached);
    return new Results(
        "Partition keys compared",
        List.of("work", "partition key", "measure", "figure"),
        rows,
        charts);
  }

  private static Container create(Database database, String key) {
    return database
        .createContainer(ContainerSpec.of(key.substring(1), key).withCapacity(FIVE_PARTITIONS))
        .execute();
  }

  private void reviews(Container reviews, String key) {
    IntStream.range(0, REVIEWS)
        .mapToObj(
            n ->
                reviews
                    .create(new Review("review" + n, "user" + n % USERS, 1 + n % 5))
                    .executeAsync())
        .toList()
        .forEach(CompletableFuture::join);
    double total = 0;
    for (int user = 0; user < USERS; user++) {
      Page<Item> page =
          reviews
              .query("SELECT * FROM c WHERE c.userName = @name")
              .with("@name", "user" + user)
              .firstPage()
              .execute();
      checkState(
          page.items().size() == REVIEWS / USERS && !page.hasMore(),
          "a query found %s reviews",
          page.items().size());
      queryCost.add(key, user, page.requestCharge());
      total += page.requestCharge();
    }
    rows.add(List.of("one user's reviews", key, "RU for a query", Results.figure(total / USERS)));
  }

  private void telemetry(Container readings, String key) {
    readings.changeThroughput(Capacity.manual(PROVISIONED)).execute();
    double[] bySecond = new double[seconds];
    long start = System.nanoTime();
    AtomicInteger next = new AtomicInteger();
    Stream.generate(() -> write(readings, next, start, bySecond))
        .limit(WRITERS)
        .toList()
        .forEach(CompletableFuture::join);
    for (int second = 0; second < seconds; second++) {
      reached.add(key, second + 1, bySecond[second]);
    }
    double mean = Arrays.stream(bySecond).skip(SETTLING_SECONDS).average().orElseThrow();
    rows.add(
        List.of(
            "today's telemetry",
            key,
            "% of provisioned RU/s reached",
            Results.figure(100 * mean / PROVISIONED)));
  }

  /**
   * Writes until the time is up. The client waits out each 429, and completes on its one thread.
   */
  private CompletableFuture<Boolean> write(
      Container readings, AtomicInteger next, long start, double[] bySecond) {
    int number = next.getAndIncrement();
    String vehicle = "vehicle" + number % VEHICLES;
    String date = "2027-01-01";
    return readings
        .create(new Reading("reading" + number, vehicle, date, vehicle + "/" + date, number % 130))
        .minimal()
        .executeAsync()
        .thenCompose(
            written -> {
              int second = (int) TimeUnit.NANOSECONDS.toSeconds(System.nanoTime() - start);
              if (second >= seconds) {
                return completedFuture(true);
              }
              bySecond[second] += written.requestCharge();
              return write(readings, next, start, bySecond);
            });
  }
}
