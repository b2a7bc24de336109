package io.orrery.chaos.workload;

import com.google.common.collect.ImmutableMap;
import io.orrery.chaos.store.Document;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;

/** The workloads, by name. Each is shaped to provoke one kind of anomaly. */
public final class Workloads {
  /** The one workload that runs with every region taking writes. */
  public static final String MULTI_WRITE = "multi-write";

  private static final int REGISTERS = 3;
  private static final int APPENDS_PER_LIST = 40;

  public static final ImmutableMap<String, Supplier<Workload>> ALL =
      ImmutableMap.of(
          "register",
          Workloads::register,
          "session",
          () -> Workloads::session,
          "staleness",
          () -> Workloads::staleness,
          "prefix",
          () -> Workloads::prefix,
          "set",
          Workloads::set,
          "list-append",
          Workloads::listAppend,
          "bank-batch",
          () -> new Bank(false),
          "bank-procedure",
          () -> new Bank(true),
          "feed",
          FeedConsumers::new,
          MULTI_WRITE,
          Workloads::multiWrite);

  private Workloads() {}

  public static Supplier<Workload> named(String name) {
    Supplier<Workload> workload = ALL.get(name);
    if (workload == null) {
      throw new IllegalArgumentException(
          "unknown workload '" + name + "'; choose from " + String.join(", ", ALL.keySet()));
    }
    return workload;
  }

  /** Everyone contends for a few registers, with compare-and-set on a version seen lately. */
  private static Workload register() {
    Map<String, Document> lately = new ConcurrentHashMap<>();
    return worker -> {
      String key = "k" + worker.random().nextInt(REGISTERS);
      Document expected = lately.get(key);
      Document seen;
      if (!worker.choosesToWrite(0.6)) {
        seen = worker.read(key);
      } else if (expected != null && worker.random().nextBoolean()) {
        seen = worker.compareAndSet(expected);
      } else {
        seen = worker.write(key);
      }
      if (seen != null) {
        lately.put(key, seen);
      }
    };
  }

  /**
   * Each session writes its own two keys and reads them back, between reads of the others' keys.
   */
  private static void session(Worker worker) throws InterruptedException {
    String half = worker.random().nextBoolean() ? "a" : "b";
    if (worker.choosesToWrite(0.5)) {
      worker.write(half + worker.seat());
      worker.read(half + worker.seat());
    } else {
      int other = worker.anyWriter();
      worker.read(half + other);
      worker.read((half.equals("a") ? "b" : "a") + other);
    }
  }

  /** Writers advance a key each as fast as they may, so that a reader's lag can be counted. */
  private static void staleness(Worker worker) throws InterruptedException {
    if (worker.choosesToWrite(0.8)) {
      worker.write("w" + worker.seat());
    } else {
      worker.read("w" + worker.anyWriter());
    }
  }

  /** Writers go through their keys in turn, while readers take snapshots of them all. */
  private static void prefix(Worker worker) throws InterruptedException {
    if (worker.choosesToWrite(0.5)) {
      worker.write("a" + worker.seat());
      worker.write("b" + worker.seat());
    } else {
      worker.readAll();
    }
  }

  /** Every write makes a new item, so that the loss of any one shows. */
  private static Workload set() {
    AtomicLong latest = new AtomicLong();
    return worker -> {
      if (worker.choosesToWrite(0.9)) {
        Document added = worker.add();
        if (added != null) {
          latest.set(added.value());
        }
      } else {
        worker.read(Long.toString(latest.get()));
      }
    };
  }

  /** Lists grow by conditional replacement, and so record the order of their writes. */
  private static Workload listAppend() {
    AtomicLong appends = new AtomicLong();
    Map<Integer, Document> heads = new ConcurrentHashMap<>();
    return worker -> {
      int lane = worker.random().nextInt(2);
      String key = "l" + (appends.get() / (2 * APPENDS_PER_LIST) * 2 + lane);
      if (!worker.choosesToWrite(0.7)) {
        worker.read(key);
        return;
      }
      Document head = heads.get(lane);
      Document longer = worker.append(key, head != null && head.id().equals(key) ? head : null);
      if (longer != null) {
        appends.incrementAndGet();
      }
      Document newest = longer != null ? longer : worker.read(key);
      if (newest == null) {
        heads.remove(lane);
      } else {
        heads.put(lane, newest);
      }
    };
  }

  /** Regions race to extend lists and to claim unique keys, and sessions read their items back. */
  private static Workload multiWrite() {
    AtomicLong steps = new AtomicLong();
    return worker -> {
      worker.writeWhereItReads();
      long step = steps.incrementAndGet();
      String list = "l" + step / APPENDS_PER_LIST;
      if (!worker.choosesToWrite(1)) {
        worker.read(list);
        return;
      }
      switch (worker.random().nextInt(3)) {
        case 0 -> worker.append(list, worker.read(list));
        case 1 -> worker.claim(step / APPENDS_PER_LIST);
        default -> {
          Document added = worker.add();
          if (added != null) {
            worker.read(added.id());
          }
        }
      }
    };
  }
}
