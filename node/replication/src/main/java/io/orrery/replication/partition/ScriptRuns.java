package io.orrery.replication.partition;

import com.google.protobuf.ByteString;
import io.orrery.proto.log.Commit;
import io.orrery.proto.log.Outcome;
import io.orrery.proto.log.ReplicaState;
import io.orrery.proto.peer.PartitionCall;
import io.orrery.proto.peer.PartitionReply.Redirect;
import io.orrery.protocol.History;
import io.orrery.protocol.PartitionProtocol;
import io.orrery.replication.Monotonic;
import io.orrery.storage.StorageException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Evaluates scripts away from the mailbox, since they may take seconds. Each holds its logical
 * partition meanwhile: other writes to that key wait, and the rest go on. It runs in the mailbox.
 */
final class ScriptRuns {
  private static final Logger LOG = LoggerFactory.getLogger(ScriptRuns.class);
  private static final int MAX_WAITING = 512;

  /** Long enough to outwait one endless script. */
  private static final long WAIT_NANOS = TimeUnit.SECONDS.toNanos(7);

  /** Commits a script's result, and returns NONE or else what stands in the way. */
  interface Conclusion {
    Redirect commit(Write write, PendingWrites lane, Commit.Builder draft);
  }

  private static final class Run {
    /** The request, and its retries. */
    final Deque<Write> attempts = new ArrayDeque<>();

    final Deque<Write> waiting = new ArrayDeque<>();
    final PendingWrites lane;
    final long epoch;

    /** It starts once this much is applied, so that it need not see pending writes. */
    final long after;

    boolean started;
    volatile Commit.@Nullable Builder result;

    Run(Write write, PendingWrites lane, ReplicaState tail) {
      this.lane = lane;
      attempts.add(write);
      epoch = History.epoch(tail);
      after = lane.reached(tail);
    }
  }

  private final PartitionProtocol protocol;

  private final Evaluator evaluator;
  private final Executor pool;
  private final Runnable poke;
  private final Map<ByteString, Run> runs = new LinkedHashMap<>();

  ScriptRuns(PartitionProtocol protocol, Evaluator evaluator, Executor pool, Runnable poke) {
    this.protocol = protocol;

    this.evaluator = evaluator;
    this.pool = pool;
    this.poke = poke;
  }

  /** Takes charge of a write if a script holds one of its keys. */
  boolean detains(Write write) {
    if (runs.isEmpty()) {
      return false;
    }
    for (ByteString key : evaluator.keysOf(write.call())) {
      Run run = runs.get(key);
      if (run == null) {
        continue;
      }
      if (run.attempts.size() + run.waiting.size() >= MAX_WAITING) {
        write.redirect(Redirect.THROTTLED);
      } else {
        boolean isRetry = write.call().getId().equals(run.attempts.getFirst().call().getId());
        (isRetry ? run.attempts : run.waiting).add(write);
      }
      return true;
    }
    return false;
  }

  void add(Write write, PendingWrites lane) {
    ByteString key = write.call().getScript().getEpk();
    runs.put(key, new Run(write, lane, protocol.tail()));
    lane.hold(key);
  }

  void start() {
    for (Run run : runs.values()) {
      if (!run.started && run.lane.reached(protocol.applied()) >= run.after) {
        run.started = true;
        PartitionCall call = run.attempts.getFirst().call();
        Evaluator.View view = run.lane.detached();
        try {
          pool.execute(() -> finish(run, evaluate(call, view)));
        } catch (RejectedExecutionException overloaded) {
          finish(run, failure(429));
        }
      }
    }
  }

  /** Concludes the runs that have ended, and returns the writes that they held up, last first. */
  Deque<Write> collect(Conclusion conclusion) {
    Deque<Write> freed = new ArrayDeque<>(0);
    long now = Monotonic.now();
    for (Iterator<Map.Entry<ByteString, Run>> all = runs.entrySet().iterator(); all.hasNext(); ) {
      Map.Entry<ByteString, Run> held = all.next();
      Run run = held.getValue();
      while (!run.waiting.isEmpty() && now - run.waiting.getFirst().arrivedAt() > WAIT_NANOS) {
        run.waiting.remove().redirect(Redirect.THROTTLED);
      }
      Commit.Builder result = run.result;
      if (result != null && conclude(run, result, conclusion, now)) {
        run.lane.release(held.getKey());
        all.remove();
        run.waiting.forEach(freed::addFirst);
      }
    }
    return freed;
  }

  /** Returns every write that has no answer. What is still running is then ignored. */
  List<Write> abandon() {
    List<Write> writes =
        runs.values().stream()
            .flatMap(run -> Stream.concat(run.attempts.stream(), run.waiting.stream()))
            .toList();
    runs.clear();
    return writes;
  }

  /** Returns false if the result must wait for room. */
  private boolean conclude(Run run, Commit.Builder result, Conclusion conclusion, long now) {
    // A retry's outcome is recorded even if it is a refusal, and the other attempts then find it.
    Write decisive =
        run.attempts.stream()
            .filter(write -> write.call().getRetry())
            .findFirst()
            .orElse(run.attempts.getFirst());

    Redirect obstacle;
    if (History.epoch(protocol.tail()) != run.epoch) {
      // In another epoch, another region may have written meanwhile.
      obstacle = Redirect.BUSY;
    } else {
      obstacle = conclusion.commit(decisive, run.lane, result);
      if (obstacle == Redirect.THROTTLED && now - decisive.arrivedAt() < WAIT_NANOS) {
        return false;
      }
    }
    for (Write write : run.attempts) {
      if (obstacle != Redirect.NONE) {
        write.redirect(obstacle);
      } else if (!write.equals(decisive)) {
        run.waiting.addFirst(write);
      }
    }
    return true;
  }

  private Commit.Builder evaluate(PartitionCall call, Evaluator.View view) {
    try {
      return evaluator.evaluate(call, view);
    } catch (StorageException e) {
      return failure(503);
    } catch (RuntimeException | Error e) {
      // Were it to escape, the key would be held for ever.
      LOG.error("a script's evaluation failed unexpectedly", e);
      return failure(500);
    }
  }

  private void finish(Run run, Commit.Builder result) {
    run.result = result;
    poke.run();
  }

  private static Commit.Builder failure(int status) {
    return Commit.newBuilder()
        .setOutcome(
            Outcome.newBuilder().setStatus(status).setMessage("The script could not be run."));
  }
}
