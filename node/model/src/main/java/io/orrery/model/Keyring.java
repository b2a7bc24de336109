package io.orrery.model;

import io.orrery.proto.api.KeySlot;
import io.orrery.proto.catalog.StoredKey;
import io.orrery.proto.catalog.StoredKeys;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The keys that an account accepts.
 *
 * @param keys in the order of their slots
 */
public record Keyring(String accountId, List<AccountKey> keys) {
  public static final Keyring EMPTY = new Keyring("", List.of());

  /**
   * The configured key is the primary only until the catalog has had its say about that slot, so no
   * file or variable can bring it back once it has been revoked.
   */
  public static Keyring of(String accountId, StoredKeys stored, String configuredKey) {
    List<AccountKey> keys = new ArrayList<>();
    if (!replacesConfigured(stored)) {
      keys.add(new AccountKey(KeySlot.PRIMARY, configuredKey, 0));
    }
    for (StoredKey key : stored.getKeysList()) {
      if (!key.getSecret().isEmpty()) {
        keys.add(new AccountKey(key.getSlot(), key.getSecret(), key.getTimestamp()));
      }
    }
    keys.sort(Comparator.comparing(AccountKey::slot));
    return new Keyring(accountId, List.copyOf(keys));
  }

  public static boolean replacesConfigured(StoredKeys stored) {
    return stored.getKeysList().stream().anyMatch(key -> key.getSlot() == KeySlot.PRIMARY);
  }

  public @Nullable AccountKey in(KeySlot slot) {
    for (AccountKey key : keys) {
      if (key.slot() == slot) {
        return key;
      }
    }
    return null;
  }

  /** Whether a key that was once accepted is still in its slot. */
  public boolean holds(AccountKey key) {
    AccountKey current = in(key.slot());
    return current != null && current.secret().equals(key.secret());
  }
}
