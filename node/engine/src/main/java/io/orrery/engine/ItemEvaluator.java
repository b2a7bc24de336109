package io.orrery.engine;

import com.google.common.base.Ascii;
import com.google.protobuf.ByteString;
import io.orrery.model.Limits;
import io.orrery.model.OrreryException;
import io.orrery.proto.api.Response;
import io.orrery.proto.log.Commit;
import io.orrery.proto.log.Outcome;
import io.orrery.proto.peer.ItemBatch;
import io.orrery.proto.peer.ItemWrite;
import io.orrery.proto.peer.PartitionCall;
import io.orrery.proto.peer.PartitionReply;
import io.orrery.replication.partition.Evaluator;
import io.orrery.script.Sandbox;
import io.orrery.storage.Records;
import io.orrery.storage.StorageException;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** What each operation on a partition's items and conflicts means. */
final class ItemEvaluator implements Evaluator {
  private final PartitionRoutes routes;
  private final Sandbox sandbox;
  private final LongSupplier clockMillis;

  ItemEvaluator(PartitionRoutes routes, Sandbox sandbox, LongSupplier clockMillis) {
    this.routes = routes;
    this.sandbox = sandbox;
    this.clockMillis = clockMillis;
  }

  @Override
  public boolean knows(PartitionCall call) {
    Route route = routes.of(call.getPartition());
    return route != null && route.container().getVersion() >= call.getContainerVersion();
  }

  @Override
  public boolean writes(PartitionCall call) {
    return switch (call.getOperationCase()) {
      case WRITE, BATCH, SCRIPT, DELETE_KEY, DELETE_CONFLICT, MARK_DIGEST -> true;
      default -> false;
    };
  }

  @Override
  public List<ByteString> keysOf(PartitionCall call) {
    return switch (call.getOperationCase()) {
      case WRITE -> List.of(call.getWrite().getItem().getEpk());
      case BATCH ->
          call.getBatch().getWritesList().stream().map(write -> write.getItem().getEpk()).toList();
      case SCRIPT -> List.of(call.getScript().getEpk());
      case DELETE_KEY -> List.of(call.getDeleteKey().getEpk());
      default -> List.of();
    };
  }

  @Override
  public Commit.@Nullable Builder upkeep(long partition, View view, boolean inTouch) {
    Route route = routes.of(partition);
    if (route == null) {
      return null;
    }
    // Out of touch, the node may not have heard that time to live was turned off.
    Commit.Builder purge = inTouch ? Sweeps.purgeExpired(route, view) : null;
    // When both are due they take turns.
    return purge != null && (view.lsn() % 2 == 0 || !Sweeps.isReindexDue(route, view))
        ? purge
        : Sweeps.reindex(route, view);
  }

  @Override
  public Commit.Builder evaluate(PartitionCall call, View view) {
    Route route = routes.of(call.getPartition());
    if (route == null) {
      return Commit.newBuilder()
          .setOutcome(
              Transaction.refusal(
                  new OrreryException(404, 1003, "The container has been deleted.")));
    }
    try {
      return decide(call, route, view);
    } catch (StorageException e) {
      throw e;
    } catch (RuntimeException e) {
      // Nothing has changed, and one request must not stop the replica.
      Response why = ClusterNode.explain(e);
      return Commit.newBuilder()
          .setOutcome(
              Transaction.refusal(
                  new OrreryException(why.getStatus(), why.getSubStatus(), why.getMessage())));
    }
  }

  @Override
  public PartitionReply.Builder read(PartitionCall call, Records records) {
    Route route = routes.of(call.getPartition());
    return route == null
        ? PartitionReply.newBuilder().setRedirect(PartitionReply.Redirect.BUSY)
        : reader(route, records).read(call);
  }

  @Override
  public PartitionReply.@Nullable Builder readAtOnce(PartitionCall call, Records records) {
    Route route =
        call.hasRead() && call.getRead().getNumber() == 0 ? routes.of(call.getPartition()) : null;
    return route == null ? null : reader(route, records).readCached(call.getRead());
  }

  private PartitionReads reader(Route route, Records records) {
    return new PartitionReads(
        route,
        records,
        sandbox,
        route.ttl().isOn() ? TimeUnit.MILLISECONDS.toSeconds(clockMillis.getAsLong()) : 0);
  }

  private Commit.Builder decide(PartitionCall call, Route route, View view) {
    return switch (call.getOperationCase()) {
      case WRITE -> {
        Transaction transaction = new Transaction(route, view);
        Outcome.Builder outcome = transaction.execute(call.getWrite());
        yield outcome.getStatus() >= 400
            ? Commit.newBuilder().setOutcome(outcome)
            : transaction.commit(outcome);
      }
      case BATCH -> batch(call.getBatch(), new Transaction(route, view));
      case SCRIPT -> new ScriptEvaluation(call.getScript(), route, view, sandbox).run();
      case DELETE_KEY -> Sweeps.deleteKey(call.getDeleteKey(), route, view);
      case MARK_DIGEST -> outcome(200).setDigest(true);
      case DELETE_CONFLICT ->
          view.applied().conflict(call.getDeleteConflict()) == null
              ? outcome(404)
              : outcome(204).addResolved(call.getDeleteConflict().toBuilder().clearLost());
      default -> throw new IllegalArgumentException("not a write: " + call.getOperationCase());
    };
  }

  private static Commit.Builder batch(ItemBatch batch, Transaction transaction) {
    Outcome.Builder whole = Outcome.newBuilder().setStatus(200);
    long answeredBytes = 0;
    for (ItemWrite write : batch.getWritesList()) {
      Outcome.Builder result =
          answeredBytes > Limits.MAX_PAGE_BYTES
              ? Transaction.refusal(
                  OrreryException.tooLarge("The batch's answer would be over 4 MB."))
              : transaction.execute(write);
      answeredBytes += result.getBody().size();
      if (result.getStatus() >= 400 && batch.getAtomic()) {
        return Commit.newBuilder()
            .setOutcome(
                BatchOperations.failed(
                    batch.getWritesCount(), whole.getResultsCount(), result.build()));
      }
      // Alone it may fit. The rest wait for it, so that writes to one item stay in order.
      boolean crowdedOut =
          result.getStatus() == 413 && (answeredBytes > 0 || !transaction.isEmpty());
      if (crowdedOut) {
        return transaction.commit(padded(whole, batch, 429));
      }
      whole.addResults(result.setMessage(Ascii.truncate(result.getMessage(), 200, "...")));
      if (result.getStatus() >= 400 && batch.getStopOnError()) {
        break;
      }
    }
    return transaction.commit(padded(whole, batch, 424));
  }

  private static Outcome.Builder padded(Outcome.Builder whole, ItemBatch batch, int status) {
    return whole.addAllResults(
        Collections.nCopies(
            batch.getWritesCount() - whole.getResultsCount(),
            Outcome.newBuilder().setStatus(status).build()));
  }

  private static Commit.Builder outcome(int status) {
    return Commit.newBuilder().setOutcome(Outcome.newBuilder().setStatus(status));
  }
}
