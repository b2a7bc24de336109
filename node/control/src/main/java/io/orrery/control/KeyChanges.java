package io.orrery.control;

import io.orrery.model.AccountKey;
import io.orrery.model.Keyring;
import io.orrery.model.OrreryException;
import io.orrery.proto.api.SetKey;
import io.orrery.proto.catalog.StoredKey;
import io.orrery.proto.catalog.StoredKeys;
import java.util.concurrent.TimeUnit;

/** Puts a key in a slot of the catalog, or empties one. */
final class KeyChanges {
  private KeyChanges() {}

  static void set(SetKey asked, Catalog catalog, Draft draft, long nowMillis) {
    StoredKeys next =
        StoredKeys.newBuilder()
            .setVersion(draft.change().getVersion())
            .addAllKeys(
                catalog.keys().getKeysList().stream()
                    .filter(key -> key.getSlot() != asked.getSlot())
                    .toList())
            .addKeys(
                StoredKey.newBuilder()
                    .setSlot(asked.getSlot())
                    .setSecret(asked.getSecret())
                    .setTimestamp(TimeUnit.MILLISECONDS.toSeconds(nowMillis)))
            .build();
    if (Keyring.replacesConfigured(next)
        && next.getKeysList().stream()
            .noneMatch(key -> AccountKey.writes(key.getSlot()) && !key.getSecret().isEmpty())) {
      throw OrreryException.conflict(
          "That would leave the account without a read-write key. Generate the other one first.");
    }
    draft.change().setKeys(next);
  }
}
