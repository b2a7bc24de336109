package io.orrery.client;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/**
 * Takes, renews and gives up one instance's leases, and keeps a worker on each. A lease is never
 * taken from an owner that renews it: the owner is asked, and hands it over between two pages.
 */
final class LeaseKeeper {
  private record Update(
      CompletableFuture<ItemResponse> answer, Consumer<Lease> onSuccess, Runnable onRefusal) {}

  private final ChangeFeedProcessor.Options options;
  private final LeaseStore store;
  private final String instance = UUID.randomUUID().toString();
  private final LeaseBalancer balancer;
  private final Map<String, RangeWorker> workers = new ConcurrentHashMap<>();

  LeaseKeeper(ChangeFeedProcessor.Options options, LeaseStore store) {
    this.options = options;
    this.store = store;
    this.balancer = new LeaseBalancer(instance, options.leaseDuration().toNanos());
  }

  /** Safe on any thread. */
  Collection<RangeWorker> workers() {
    return workers.values();
  }

  /** Checkpoints and renews the leases that are in use, and releases those of ended workers. */
  void tend() {
    long now = System.nanoTime();
    List<Update> updates = new ArrayList<>();
    for (RangeWorker worker : List.copyOf(workers.values())) {
      Lease lease = worker.lease();
      if (worker.hasEnded()) {
        workers.remove(lease.id());
        updates.add(send(store.release(lease, worker.position()), released -> {}, () -> {}));
      } else if (worker.isRenewalDue(now)) {
        updates.add(
            send(
                store.renew(lease, worker.position()),
                renewed -> {
                  worker.renewed(renewed, now);
                  if (!renewed.claimant().isEmpty()) {
                    worker.stop();
                  }
                },
                worker::stop));
      }
    }
    updates.forEach(this::finish);
  }

  /** Moves this instance towards its share of the ranges. */
  void balance() {
    List<Lease> leases;
    try {
      leases = store.list();
    } catch (RuntimeException e) {
      options.report(e);
      return;
    }
    if (leases.size() < store.size()) {
      options.report(
          new IllegalStateException(
              "Found only %d of the %d leases of %s"
                  .formatted(leases.size(), store.size(), options.name())));
    }
    long now = System.nanoTime();
    LeaseBalancer.Moves moves = balancer.decide(leases, workers.keySet(), now);
    List<Update> updates = new ArrayList<>();
    for (Lease lease : moves.take()) {
      updates.add(send(store.take(lease, instance), taken -> work(taken, now), () -> {}));
    }
    for (Lease lease : moves.claim()) {
      updates.add(send(store.claim(lease, instance), claimed -> {}, () -> {}));
    }
    updates.forEach(this::finish);
  }

  private void work(Lease lease, long askedNanos) {
    RangeWorker worker = new RangeWorker(options, store.feed(lease.range()), lease, askedNanos);
    workers.put(lease.id(), worker);
    worker.start();
  }

  private static Update send(Write write, Consumer<Lease> onSuccess, Runnable onRefusal) {
    return new Update(write.executeAsync(), onSuccess, onRefusal);
  }

  private void finish(Update update) {
    try {
      update.onSuccess().accept(Lease.parse(Operation.await(update.answer(), true).item()));
    } catch (OrreryException e) {
      if (e.status() == 412 || e.isNotFound()) {
        update.onRefusal().run();
      } else {
        options.report(e);
      }
    }
  }
}
