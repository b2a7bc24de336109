package io.orrery.engine;

import static io.orrery.model.OrreryException.badRequest;

import com.google.protobuf.ByteString;
import io.orrery.model.Document;
import io.orrery.model.OrreryException;
import io.orrery.model.Patch;
import io.orrery.proto.log.Item;
import io.orrery.proto.peer.ItemWrite;
import io.orrery.query.Query;
import io.orrery.replication.Monotonic;
import java.util.concurrent.TimeUnit;

/** Turns a patch of a stored item into the replace that it amounts to. */
final class Patches {
  /** The partition's other writes wait meanwhile. */
  private static final long CONDITION_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

  private Patches() {}

  static ItemWrite apply(ItemWrite write, Item stored, Route route) {
    Patch patch = Patch.parse(write.getBody());
    if (!patch.condition().isEmpty() && !satisfies(stored, patch.condition(), route)) {
      throw OrreryException.preconditionFailed("The item does not satisfy the patch's condition.");
    }
    Document before = route.parser().parse(stored.getBody());
    Document after = route.parser().parse(patch.applyTo(stored.getBody()));
    if (!after.id().equals(before.id()) || !after.key().equals(before.key())) {
      throw badRequest("A patch cannot change an item's id or partition key.");
    }
    return ItemWrites.fill(ItemWrite.newBuilder(), write.getItem().getEpk(), after, route).build();
  }

  private static boolean satisfies(Item item, String condition, Route route) {
    Query query =
        Query.prepare("SELECT VALUE 1 " + condition, ByteString.EMPTY, route.queryTarget());
    long deadline = Monotonic.now() + CONDITION_NANOS;
    try {
      return query.matches(route.renderer().render(item), () -> Monotonic.now() > deadline);
    } catch (OrreryException e) {
      throw e.status() == 408 ? badRequest("The patch's condition takes too long to evaluate.") : e;
    }
  }
}
