package io.orrery.engine;

import com.google.protobuf.ByteString;
import io.orrery.proto.api.PartitionKey;
import io.orrery.proto.log.Commit;
import io.orrery.proto.log.Item;
import io.orrery.proto.log.Mutation;
import org.jspecify.annotations.Nullable;

/** Words the change of one item as a commit's mutations. */
final class Mutations {
  private Mutations() {}

  /**
   * An item with another number is another item. Without a key, a delete takes it from the body.
   */
  static void add(
      Commit.Builder commit,
      ByteString epk,
      ByteString id,
      @Nullable Item before,
      @Nullable Item after,
      PartitionKey key,
      Route route,
      long nowSeconds) {
    boolean replaced = before != null && after != null && before.getNumber() == after.getNumber();
    if (before != null && !replaced) {
      commit.addMutations(
          mutation(Mutation.Kind.DELETE, epk, id)
              .setKey(key.getValuesCount() > 0 ? key : route.parser().parse(before.getBody()).key())
              .setExpired(route.ttl().hasExpired(before, nowSeconds))
              .setItem(Item.newBuilder().setNumber(before.getNumber())));
    }
    if (after != null) {
      commit.addMutations(
          mutation(replaced ? Mutation.Kind.REPLACE : Mutation.Kind.CREATE, epk, id)
              .setItem(after));
    }
  }

  private static Mutation.Builder mutation(Mutation.Kind kind, ByteString epk, ByteString id) {
    return Mutation.newBuilder().setKind(kind).setEpk(epk).setIdBytes(id);
  }
}
