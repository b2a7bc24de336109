package io.orrery.engine;

import com.google.protobuf.ByteString;
import io.orrery.proto.api.WriteItem;
import io.orrery.proto.log.Commit;
import io.orrery.proto.log.Conflict;
import io.orrery.proto.log.Item;
import io.orrery.proto.log.Mutation;
import io.orrery.proto.log.Outcome;
import io.orrery.proto.peer.ItemRead;
import io.orrery.proto.peer.ItemWrite;
import io.orrery.proto.peer.PartitionCall;
import io.orrery.proto.peer.PartitionReply;
import io.orrery.replication.partition.Evaluator;
import io.orrery.storage.Records;
import io.orrery.storage.StorageException;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** What each operation on a partition's items and conflicts means. */
final class ItemEvaluator implements Evaluator {
  private final PartitionQueries queries;

  ItemEvaluator(PartitionQueries queries) {
    this.queries = queries;
  }

  @Override
  public Commit.@Nullable Builder upkeep(long partition, View view) {
    return queries.reindex(partition, view);
  }

  @Override
  public boolean writes(PartitionCall call) {
    return call.hasWrite() || call.hasDeleteConflict() || call.hasMarkDigest();
  }

  @Override
  public Commit.Builder evaluate(PartitionCall call, View view) {
    if (call.hasWrite()) {
      return write(call.getWrite(), view);
    }
    if (call.hasMarkDigest()) {
      return outcome(200).setDigest(true);
    }
    Conflict position = call.getDeleteConflict();
    return view.applied().conflict(position) == null
        ? outcome(404)
        : outcome(204).addResolved(position.toBuilder().clearLost());
  }

  @Override
  public PartitionReply.Builder read(PartitionCall call, Records records) {
    PartitionReply.Builder reply = PartitionReply.newBuilder();
    switch (call.getOperationCase()) {
      case READ -> {
        ItemRead read = call.getRead();
        return found(
            idOf(read, records)
                .map(id -> records.item(read.getEpk(), id))
                .filter(item -> isMeant(read, item))
                .orElse(null));
      }
      case QUERY -> {
        return queries.run(call, records);
      }
      case INDEX_PROGRESS -> {
        return queries.progress(call, records);
      }
      case SCAN -> {
        Records.Slice<Item> page = records.items(call.getScan());
        return reply.addAllItems(page.found()).setResume(page.resume());
      }
      case SCAN_CONFLICTS -> {
        Records.Slice<Conflict> page = records.conflicts(call.getScanConflicts());
        return reply.addAllConflicts(page.found()).setResume(page.resume());
      }
      case READ_CONFLICT -> {
        Conflict conflict = records.conflict(call.getReadConflict());
        return conflict == null ? reply : reply.addConflicts(conflict);
      }
      default -> throw new IllegalArgumentException("not a read: " + call.getOperationCase());
    }
  }

  @Override
  public PartitionReply.@Nullable Builder readAtOnce(PartitionCall call, Records records) {
    if (!call.hasRead() || call.getRead().getNumber() != 0) {
      return null;
    }
    try {
      return found(records.cachedItem(call.getRead().getEpk(), call.getRead().getIdBytes()));
    } catch (StorageException e) {
      if (e.kind() == StorageException.Kind.NOT_CACHED) {
        return null;
      }
      throw e;
    }
  }

  private static Commit.Builder write(ItemWrite write, View view) {
    ItemRead target = write.getItem();
    ByteString id = idOf(target, view.applied()).orElse(ByteString.EMPTY);
    Item current = view.item(target.getEpk(), id);
    WriteItem.Kind kind = write.getKind();
    if (current == null || !isMeant(target, current)) {
      boolean creates = kind == WriteItem.Kind.CREATE || kind == WriteItem.Kind.UPSERT;
      return creates
          ? put(write, id, Mutation.Kind.CREATE, view.newItemNumber(), view)
          : outcome(404);
    }
    if (kind == WriteItem.Kind.CREATE) {
      return outcome(409);
    }
    if (write.hasIfLsn() && write.getIfLsn() != current.getLsn()) {
      return outcome(412);
    }
    if (kind != WriteItem.Kind.DELETE) {
      return put(write, id, Mutation.Kind.REPLACE, current.getNumber(), view);
    }
    return outcome(204)
        .addMutations(
            mutation(Mutation.Kind.DELETE, target, id)
                .setKey(write.getKey())
                .setItem(Item.newBuilder().setNumber(current.getNumber())));
  }

  private static Commit.Builder put(
      ItemWrite write, ByteString id, Mutation.Kind kind, long number, View view) {
    long timestamp = TimeUnit.MILLISECONDS.toSeconds(view.nowMillis());
    Item.Builder item =
        Item.newBuilder()
            .setLsn(view.lsn())
            .setNumber(number)
            .setTimestamp(timestamp)
            .setBody(write.getBody());
    return Commit.newBuilder()
        .addMutations(mutation(kind, write.getItem(), id).setItem(item))
        .setOutcome(
            Outcome.newBuilder()
                .setStatus(kind == Mutation.Kind.CREATE ? 201 : 200)
                .setItemNumber(number)
                .setTimestamp(timestamp));
  }

  private static Optional<ByteString> idOf(ItemRead target, Records records) {
    return target.getIdBytes().isEmpty()
        ? records.idOf(target.getEpk(), target.getNumber())
        : Optional.of(target.getIdBytes());
  }

  /** An item that was deleted and created again has the same id but another _rid. */
  private static boolean isMeant(ItemRead target, Item item) {
    return target.getNumber() == 0 || target.getNumber() == item.getNumber();
  }

  private static Mutation.Builder mutation(Mutation.Kind kind, ItemRead target, ByteString id) {
    return Mutation.newBuilder().setKind(kind).setEpk(target.getEpk()).setIdBytes(id);
  }

  private static Commit.Builder outcome(int status) {
    return Commit.newBuilder().setOutcome(Outcome.newBuilder().setStatus(status));
  }

  private static PartitionReply.Builder found(@Nullable Item item) {
    return item == null ? PartitionReply.newBuilder() : PartitionReply.newBuilder().addItems(item);
  }
}
