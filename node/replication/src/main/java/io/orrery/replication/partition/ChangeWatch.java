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

  private record Waiter(
      PartitionCall call,
      CompletableFuture<PartitionReply> reply,
      PartitionReply nothing,
      long deadline) {}

  private final ReadPath reads;
  private final LongSupplier appliedLsn;
  private final ScheduledExecutorService timer;

  /** By identity. Whoever removes a waiter deals with it. */
  private final Map<CompletableFuture<PartitionReply>, Waiter> waiting = new ConcurrentHashMap<>();

  ChangeWatch(ReadPath reads, LongSupplier appliedLsn, ScheduledExecutorService timer) {
    this.reads = reads;
    this.appliedLsn = appliedLsn;
    this.timer = timer;
  }

  void serve(PartitionCall call, CompletableFuture<PartitionReply> reply) {
    long nanos = TimeUnit.MILLISECONDS.toNanos(call.getChanges().getWaitMillis());
    long deadline = Monotonic.now() + nanos;
    ScheduledFuture<?> alarm = timer.schedule(() -> giveUp(reply), nanos, TimeUnit.NANOSECONDS);
    reply.whenComplete((done, failure) -> alarm.cancel(false));
    read(call, reply, deadline);
  }

  /** Follows every applied entry. */
  void wake() {
    if (!waiting.isEmpty()) {
      waiting.values().forEach(this::readIfBehind);
    }
  }

  private void read(PartitionCall call, CompletableFuture<PartitionReply> reply, long deadline) {
    CompletableFuture<PartitionReply> attempt = new CompletableFuture<>();
    reads.serve(call, attempt);
    attempt.whenComplete(
        (answer, failure) -> {
          if (failure != null) {
            reply.completeExceptionally(failure);
          } else if (!foundNothing(answer) || waiting.size() >= MAX_WAITING) {
            reply.complete(answer);
          } else {
            hold(new Waiter(call, reply, answer, deadline));
          }
        });
  }

  private void hold(Waiter waiter) {
    waiting.put(waiter.reply(), waiter);
    if (Monotonic.now() >= waiter.deadline()) {
      giveUp(waiter.reply());
    } else {
      readIfBehind(waiter);
    }
  }

  private void readIfBehind(Waiter waiter) {
    long position = waiter.nothing().getChangePage().getLsn();
    if (appliedLsn.getAsLong() > position && waiting.remove(waiter.reply(), waiter)) {
      PartitionCall.Builder again = waiter.call().toBuilder();
      again.getChangesBuilder().setAfterLsn(position);
      read(again.build(), waiter.reply(), waiter.deadline());
    }
  }

  private void giveUp(CompletableFuture<PartitionReply> reply) {
    Waiter waiter = waiting.remove(reply);
    if (waiter != null) {
      reply.complete(waiter.nothing());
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
