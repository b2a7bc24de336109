package io.orrery.replication.partition;

import io.orrery.proto.peer.ChangePage;
import io.orrery.proto.peer.PartitionCall;
import io.orrery.proto.peer.PartitionReply;
import io.orrery.replication.Monotonic;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;

/**
 * Holds a read of the change feed that has found nothing, until a commit is applied or time is up.
 */
final class ChangeWatch {
  private static final int MAX_WAITING = 4096;

  private static final class Watch {
    final PartitionCall call;
    final CompletableFuture<PartitionReply> reply;
    final long deadline;

    Watch(PartitionCall call, CompletableFuture<PartitionReply> reply, long deadline) {
      this.call = call;
      this.reply = reply;
      this.deadline = deadline;
    }
  }

  private final ReadPath reads;
  private final LongSupplier appliedLsn;
  private final ScheduledExecutorService timer;

  /** Each with the empty answer that it last got. Whoever removes one deals with it. */
  private final Map<Watch, PartitionReply> waiting = new ConcurrentHashMap<>();

  ChangeWatch(ReadPath reads, LongSupplier appliedLsn, ScheduledExecutorService timer) {
    this.reads = reads;
    this.appliedLsn = appliedLsn;
    this.timer = timer;
  }

  void serve(PartitionCall call, CompletableFuture<PartitionReply> reply) {
    long nanos = TimeUnit.MILLISECONDS.toNanos(call.getChanges().getWaitMillis());
    Watch watch = new Watch(call, reply, Monotonic.now() + nanos);
    ScheduledFuture<?> alarm = timer.schedule(() -> giveUp(watch), nanos, TimeUnit.NANOSECONDS);
    reply.whenComplete((done, failure) -> alarm.cancel(false));
    read(watch, call);
  }

  /** Follows every applied entry. */
  void wake() {
    waiting.forEach(this::readIfBehind);
  }

  private void read(Watch watch, PartitionCall call) {
    CompletableFuture<PartitionReply> attempt = new CompletableFuture<>();
    reads.serve(call, attempt);
    attempt.whenComplete(
        (answer, failure) -> {
          if (failure != null) {
            watch.reply.completeExceptionally(failure);
          } else if (!foundNothing(answer) || waiting.size() >= MAX_WAITING) {
            watch.reply.complete(answer);
          } else {
            hold(watch, answer);
          }
        });
  }

  private void hold(Watch watch, PartitionReply nothing) {
    waiting.put(watch, nothing);
    if (Monotonic.now() >= watch.deadline) {
      giveUp(watch);
    } else {
      readIfBehind(watch, nothing);
    }
  }

  private void readIfBehind(Watch watch, PartitionReply nothing) {
    long position = nothing.getChangePage().getLsn();
    if (appliedLsn.getAsLong() > position && waiting.remove(watch, nothing)) {
      PartitionCall.Builder again = watch.call.toBuilder();
      again.getChangesBuilder().setAfterLsn(position);
      read(watch, again.build());
    }
  }

  private void giveUp(Watch watch) {
    PartitionReply nothing = waiting.remove(watch);
    if (nothing != null) {
      watch.reply.complete(nothing);
    }
  }

  private static boolean foundNothing(PartitionReply answer) {
    ChangePage page = answer.getChangePage();
    return answer.hasChangePage()
        && page.getChangesCount() == 0
        && !page.getMore()
        && !page.getTrimmed();
  }
}
