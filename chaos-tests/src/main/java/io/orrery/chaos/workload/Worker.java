package io.orrery.chaos.workload;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.orrery.chaos.history.Op;
import io.orrery.chaos.history.Outcome;
import io.orrery.chaos.history.Recorder;
import io.orrery.chaos.store.Call;
import io.orrery.chaos.store.Call.Kind;
import io.orrery.chaos.store.Document;
import io.orrery.chaos.store.Reply;
import io.orrery.chaos.store.Store;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One client, in one logical partition. It records each operation, and gives every write a value
 * that no other has. A method returns the item as it then is, or null.
 */
public final class Worker {
  /** Each region has one worker of each kind in each partition. */
  public enum Habit {
    /** Reads at home, and keeps writing to the last write region until that turns it away. */
    RESIDENT,
    /** Takes its session to any region for each read. */
    TRAVELLER,
    /** Reads at home and never writes, so it goes on while writes are stuck. */
    WATCHER
  }

  /**
   * Where a worker stands.
   *
   * @param session unique among all workers
   * @param seat unique within the partition; the writers have the first
   * @param home the region, or the node, that it reads from
   */
  public record Place(
      int session, String partition, int seat, Habit habit, String home, List<String> regions) {}

  private static final int WRITERS_PER_REGION = 2;
  private static final long PAUSE_AFTER_FAILURE_NANOS = 30_000_000;

  private final Place place;
  private final Habit habit;
  private final Store store;
  private final Recorder recorder;
  private final Random random;
  private final long meanGapNanos;
  private long process;
  private long nextStart;
  private String writeRegion = "";
  private boolean travels;
  private boolean writesWhereItReads;

  /** The worker starts an operation every {@code meanGapNanos} or so, when answers are quick. */
  public Worker(Place place, Store store, Recorder recorder, Random random, long meanGapNanos) {
    this.place = place;
    this.habit = place.habit();
    this.travels = habit == Habit.TRAVELLER;
    this.store = store;
    this.recorder = recorder;
    this.random = random;
    this.meanGapNanos = meanGapNanos;
    this.process = recorder.newProcess();
  }

  public Random random() {
    return random;
  }

  public int seat() {
    return place.seat();
  }

  /** The seat of some worker that writes. */
  public int anyWriter() {
    return random.nextInt(WRITERS_PER_REGION * place.regions().size());
  }

  /** Makes even a traveller read in its home region. */
  public void stayAtHome() {
    travels = false;
  }

  public void writeWhereItReads() {
    writesWhereItReads = true;
  }

  public boolean choosesToWrite(double probability) {
    return habit != Habit.WATCHER && random.nextDouble() < probability;
  }

  public @Nullable Document read(String id) throws InterruptedException {
    return perform(Op.READ, Kind.READ, Document.of(id, place.partition(), 0), null);
  }

  public void readAll() throws InterruptedException {
    perform(Op.READ_ALL, Kind.READ_ALL, Document.of("", place.partition(), 0), null);
  }

  public @Nullable Document write(String id) throws InterruptedException {
    long value = recorder.newValue();
    return perform(Op.WRITE, Kind.UPSERT, Document.of(id, place.partition(), value), value);
  }

  /** Values are never reused, so an ETag stands for the value that it came with. */
  public @Nullable Document compareAndSet(Document old) throws InterruptedException {
    long value = recorder.newValue();
    Document next = new Document(old.id(), old.partition(), value, null, null, old.etag());
    return perform(Op.CAS, Kind.REPLACE, next, List.of(old.value(), value));
  }

  /** Creates an item whose id is its value. */
  public @Nullable Document add() throws InterruptedException {
    long value = recorder.newValue();
    Document item = Document.of(Long.toString(value), place.partition(), value);
    return perform(Op.ADD, Kind.CREATE, item, value);
  }

  public void claim(long slot) throws InterruptedException {
    long value = recorder.newValue();
    perform(
        Op.CLAIM,
        Kind.CREATE,
        Document.of("s" + slot + "~" + value, place.partition(), value),
        value);
  }

  /** Appends to a list if it is still as given, which is null for one that does not exist. */
  public @Nullable Document append(String id, @Nullable Document old) throws InterruptedException {
    long value = recorder.newValue();
    List<Long> list = new ArrayList<>(old == null || old.list() == null ? List.of() : old.list());
    list.add(value);
    Document next =
        new Document(id, place.partition(), value, list, null, old == null ? null : old.etag());
    return perform(Op.APPEND, old == null ? Kind.CREATE : Kind.REPLACE, next, value);
  }

  /** An item's name in the history. */
  public static String key(Document document) {
    return document.partition() + "/" + document.id();
  }

  /** A whole partition, as the history records it. */
  public static Map<String, Object> contents(List<Document> documents) {
    Map<String, Object> items = new TreeMap<>();
    for (Document document : documents) {
      if (!document.id().equals(Document.PROBE)) {
        // An item that is listed twice becomes a value that nobody wrote.
        items.merge(key(document), document.content(), (a, b) -> a + " and again " + b);
      }
    }
    return items;
  }

  long newValue() {
    return recorder.newValue();
  }

  Document document(String id, long value) {
    return Document.of(id, place.partition(), value);
  }

  Call call(Kind kind, Document document, List<Document> accounts, String continuation) {
    String region = kind.writes() && !writesWhereItReads ? writeRegion : readRegion();
    return new Call(place.session(), kind, region, document, accounts, continuation);
  }

  /** Makes a call that is no part of the history. */
  Reply unrecorded(Kind kind) throws InterruptedException {
    NANOSECONDS.sleep(PAUSE_AFTER_FAILURE_NANOS);
    return store.call(call(kind, document("", 0), List.of(), ""));
  }

  /** Records something that the worker has found out. */
  void note(String function, Object argument, boolean ok) {
    long now = recorder.now();
    Outcome outcome = ok ? Outcome.OK : Outcome.FAILED;
    recorder.add(
        new Op(
            Op.TESTER, function, place.partition(), "", argument, outcome, null, now, now, "", ""));
  }

  /** Makes a call and records it, with what {@code result} makes of a reply that is OK. */
  @CanIgnoreReturnValue
  Reply perform(
      Call call,
      String function,
      @Nullable Object argument,
      Function<Reply, @Nullable Object> result)
      throws InterruptedException {
    NANOSECONDS.sleep(nextStart - recorder.now());
    long start = recorder.now();
    Reply reply = store.call(call);
    long end = recorder.now();
    nextStart = start + (long) (2 * meanGapNanos * random.nextDouble());
    if (reply.outcome() == Outcome.FAILED || reply.outcome() == Outcome.UNKNOWN) {
      nextStart = Math.max(nextStart, end + PAUSE_AFTER_FAILURE_NANOS);
    }
    if (reply.sessionLost()) {
      process = recorder.newProcess();
    }
    if (call.kind().writes() && habit == Habit.RESIDENT && reply.outcome() != Outcome.REFUSED) {
      writeRegion = reply.outcome() == Outcome.OK ? reply.region() : "";
    }
    recorder.add(
        new Op(
            process,
            function,
            place.partition(),
            call.document().id().isEmpty() ? "" : key(call.document()),
            argument,
            reply.outcome(),
            reply.outcome() == Outcome.OK ? result.apply(reply) : null,
            start,
            end,
            reply.region(),
            reply.error()));
    return reply;
  }

  private @Nullable Document perform(
      String function, Kind kind, Document document, @Nullable Object argument)
      throws InterruptedException {
    Call call = call(kind, document, List.of(), "");
    List<Document> found =
        perform(call, function, argument, reply -> result(kind, reply.documents())).documents();
    return found.isEmpty() ? null : found.get(0);
  }

  private static @Nullable Object result(Kind kind, List<Document> found) {
    if (kind == Kind.READ_ALL) {
      return contents(found);
    }
    return kind == Kind.READ && !found.isEmpty() ? found.get(0).content() : null;
  }

  private String readRegion() {
    return travels ? place.regions().get(random.nextInt(place.regions().size())) : place.home();
  }
}
