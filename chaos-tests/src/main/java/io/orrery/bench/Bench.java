package io.orrery.bench;

import static com.google.common.base.Verify.verify;
import static com.google.common.base.Verify.verifyNotNull;

import io.orrery.client.BulkWriter;
import io.orrery.client.Capacity;
import io.orrery.client.Container;
import io.orrery.client.ContainerSpec;
import io.orrery.client.Database;
import io.orrery.client.OrreryClient;
import io.orrery.proto.api.Account;
import io.orrery.proto.api.ConsistencyLevel;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.LongFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/** Runs workloads, one after another, in a database of its own that it deletes afterwards. */
public final class Bench {
  private static final Duration REPORT_EVERY = Duration.ofSeconds(5);
  private static final int READ_BACK = 1000;
  private static final int MAX_SCANS_IN_FLIGHT = 4;
  private static final int MAX_RELAYS_IN_FLIGHT = 4;

  /** Both are within what a bulk writer holds, so it always has room. */
  private static final int MAX_BULK_IN_FLIGHT = 2000;

  private static final int MAX_BULK_BYTES = 16 << 20;

  private final OrreryClient client;
  private final BenchSettings settings;
  private final Usage servers;
  private final Consumer<String> log;
  private final Documents documents;

  /** The documents below this number have been sent. */
  private final AtomicLong nextNumber;

  /** {@code servers} are the processes to charge the work to, if they are on this machine. */
  public Bench(
      OrreryClient client,
      BenchSettings settings,
      List<ProcessHandle> servers,
      Consumer<String> log) {
    this.client = client;
    this.settings = settings;
    this.servers = new Usage(servers);
    this.log = log;
    this.documents = new Documents(settings.seed(), settings.documentBytes());
    this.nextNumber = new AtomicLong(settings.items());
  }

  /** Runs the workloads given or, given none, the basic ones that the account's level allows. */
  public List<Result> run(List<Workload> chosen) throws InterruptedException {
    Account account = client.account().execute();
    List<Workload> workloads = allowed(chosen, account.getPolicy().getLevel());
    Database database = client.createDatabase("bench-" + UUID.randomUUID()).execute();
    try (Cleanup unused = () -> database.drop().execute()) {
      Container container = create(database, "items", Documents.KEY_PATH);
      String beforeLoad =
          workloads.contains(Workload.FULL_FEED)
              ? container.changes().allVersionsAndDeletes().firstPage().execute().continuation()
              : "";
      Driver direct = new GrpcDriver(container);
      log.accept(String.format(Locale.ROOT, "Loading %,d documents", settings.items()));
      forEach("load", settings.items(), number -> direct.create(0, number, documents.json(number)));
      List<Result> results = new ArrayList<>();
      for (Workload workload : workloads) {
        long firstNumber = nextNumber.get();
        try (Driver driver = driver(account, database, container);
            ClosedLoop.Source source =
                workload.isBasic()
                    ? source(workload, driver)
                    : clientSource(workload, database, container, beforeLoad)) {
          results.add(measure(workload, source));
        }
        readBack(direct, firstNumber, nextNumber.get());
      }
      return results;
    }
  }

  private List<Workload> allowed(List<Workload> chosen, ConsistencyLevel level) {
    List<Workload> allowed = new ArrayList<>();
    List<Workload> basic = Stream.of(Workload.values()).filter(Workload::isBasic).toList();
    for (Workload workload : chosen.isEmpty() ? basic : chosen) {
      if (!workload.isBasic() && settings.api() != Api.GRPC) {
        throw new IllegalArgumentException(workload + " runs only over grpc");
      }
      String problem = workload + " needs an account with a stronger consistency level";
      if (!workload.isBasic()
          || workload == Workload.WRITE
          || levelOf(workload).getNumber() <= level.getNumber()) {
        allowed.add(workload);
      } else if (chosen.isEmpty()) {
        log.accept("Skipped: " + problem);
      } else {
        throw new IllegalArgumentException(problem);
      }
    }
    return allowed;
  }

  private static ConsistencyLevel levelOf(Workload reads) {
    return reads == Workload.STRONG_READ ? ConsistencyLevel.STRONG : ConsistencyLevel.SESSION;
  }

  private Driver driver(Account account, Database database, Container container) {
    return switch (settings.api()) {
      case GRPC -> new GrpcDriver(container);
      case REST ->
          new RestDriver(
              account.getRegions(0).getEndpoint(),
              client.credentials(),
              "dbs/" + database.id() + "/colls/" + container.id(),
              container.sessionToken(),
              settings.concurrency());
    };
  }

  private ClosedLoop.Source source(Workload workload, Driver driver) {
    if (workload == Workload.WRITE) {
      return lane -> {
        long number = nextNumber.getAndIncrement();
        return driver.create(lane, number, documents.json(number));
      };
    }
    SplittableRandom seeds = new SplittableRandom(settings.seed());
    List<SplittableRandom> choosers =
        IntStream.range(0, settings.concurrency()).mapToObj(lane -> seeds.split()).toList();
    if (workload == Workload.INDEXED_QUERY || workload == Workload.SCAN) {
      Queries queries = new Queries(driver, documents, nextNumber.get());
      return workload == Workload.SCAN
          ? queries::scan
          : lane -> queries.lookUp(lane, choosers.get(lane).nextLong(settings.items()));
    }
    return lane ->
        checkedRead(driver, lane, choosers.get(lane).nextLong(settings.items()), levelOf(workload));
  }

  /** For the workloads that only Orrery's client runs. */
  private ClosedLoop.Source clientSource(
      Workload workload, Database database, Container loaded, String beforeLoad) {
    return switch (workload) {
      case BULK -> bulkSource(loaded);
      case FEED -> new FeedLoads.Rereader(loaded.changes(), "", documents, nextNumber.get());
      case FULL_FEED ->
          new FeedLoads.Rereader(
              loaded.changes().allVersionsAndDeletes(), beforeLoad, documents, nextNumber.get());
      case PROCESSOR ->
          new FeedLoads.Relay(
              create(database, "relayed-" + UUID.randomUUID(), Documents.KEY_PATH),
              create(database, "leases-" + UUID.randomUUID(), "/id"),
              documents);
      default ->
          new Transactions(
              workload,
              create(database, "changed-" + UUID.randomUUID(), Documents.KEY_PATH),
              documents,
              concurrency(workload));
    };
  }

  private ClosedLoop.Source bulkSource(Container container) {
    BulkWriter bulk = container.bulkWriter().execute();
    return lane ->
        verifyNotNull(bulk.offer(container.create(documents.json(nextNumber.getAndIncrement()))))
            .thenAccept(
                answer -> verify(answer.status() == 201, "A create gave %s", answer.status()));
  }

  private static Container create(Database database, String id, String keyPath) {
    return database
        .createContainer(ContainerSpec.of(id, keyPath).withCapacity(Capacity.SERVERLESS))
        .execute();
  }

  private int concurrency(Workload workload) {
    return switch (workload) {
      case SCAN -> Math.min(MAX_SCANS_IN_FLIGHT, settings.concurrency());
      case PROCESSOR -> Math.min(MAX_RELAYS_IN_FLIGHT, settings.concurrency());
      case BULK -> Math.min(MAX_BULK_IN_FLIGHT, MAX_BULK_BYTES / settings.documentBytes());
      case FEED, FULL_FEED -> 1;
      default -> settings.concurrency();
    };
  }

  private CompletableFuture<?> checkedRead(
      Driver driver, int lane, long number, ConsistencyLevel level) {
    return driver
        .read(lane, number, level)
        .thenAccept(
            stored ->
                verify(documents.matches(number, stored), "Document %s came back changed", number));
  }

  private Result measure(Workload workload, ClosedLoop.Source source) throws InterruptedException {
    ClosedLoop load = ClosedLoop.start(concurrency(workload), source);
    watch(load, workload + " warm-up", settings.warmup());
    load.awaitFirst();
    load.takeLatencies();
    long started = System.nanoTime();
    Duration serverBefore = servers.cpu();
    Duration clientBefore = Usage.THIS_PROCESS.cpu();
    Histogram latencies = watch(load, workload.toString(), settings.duration());
    double seconds = (System.nanoTime() - started) / 1e9;
    long operations = latencies.getTotalCount();
    Double serverCost = microsPerOperation(serverBefore, servers.cpu(), operations);
    Double clientCost = microsPerOperation(clientBefore, Usage.THIS_PROCESS.cpu(), operations);
    load.stop();
    verify(operations > 0, "No %s finished in the time given", workload);
    return new Result(
        workload,
        settings.api(),
        concurrency(workload),
        settings.documentBytes(),
        Math.round(seconds * 1e3) / 1e3,
        operations,
        Math.round(operations / seconds),
        Result.Latency.of(latencies),
        serverCost,
        clientCost,
        servers.residentMegabytes());
  }

  /** Lets a load run until it ends or the time is up, saying now and then how fast it goes. */
  private Histogram watch(ClosedLoop load, String label, Duration time)
      throws InterruptedException {
    Histogram all = new Histogram(3);
    boolean ended = false;
    for (Duration left = time; !ended && left.toMillis() > 0; left = left.minus(REPORT_EVERY)) {
      long started = System.nanoTime();
      ended = load.runFor(left.compareTo(REPORT_EVERY) < 0 ? left : REPORT_EVERY);
      Histogram interval = load.takeLatencies();
      all.add(interval);
      double rate = interval.getTotalCount() * 1e9 / (System.nanoTime() - started);
      if (!ended) {
        log.accept(String.format(Locale.ROOT, "  %s: %,.0f ops/s", label, rate));
      }
    }
    return all;
  }

  /** An acknowledgement alone does not show that a document was stored. */
  private void readBack(Driver driver, long from, long to) throws InterruptedException {
    long count = Math.min(READ_BACK, to - from);
    forEach(
        "read back",
        count,
        i ->
            checkedRead(
                driver, 0, from + i * (to - from) / count, ConsistencyLevel.ACCOUNT_DEFAULT));
  }

  private void forEach(String label, long count, LongFunction<CompletableFuture<?>> operation)
      throws InterruptedException {
    AtomicLong next = new AtomicLong();
    int concurrency = Math.max(settings.concurrency(), 64);
    ClosedLoop load =
        ClosedLoop.start(
            concurrency,
            lane -> {
              long index = next.getAndIncrement();
              return index < count ? operation.apply(index) : null;
            });
    watch(load, label, Duration.ofDays(1));
    load.stop();
  }

  private static @Nullable Double microsPerOperation(
      @Nullable Duration before, @Nullable Duration after, long operations) {
    if (before == null || after == null) {
      return null;
    }
    return Math.round(after.minus(before).toNanos() / 100.0 / operations) / 10.0;
  }

  /** Closing this way keeps a failure to clean up from hiding the failure before it. */
  private interface Cleanup extends AutoCloseable {
    @Override
    void close();
  }
}
