package io.orrery.model;

import io.orrery.proto.KeySignature;
import io.orrery.proto.api.KeyInfo;
import io.orrery.proto.api.KeySlot;
import java.util.Locale;

/**
 * One of the account's keys.
 *
 * @param secret in Base64
 * @param timestamp when it was set, in epoch seconds; zero if it comes from the configuration
 */
public record AccountKey(KeySlot slot, String secret, KeySignature signature, long timestamp) {
  AccountKey(KeySlot slot, String secret, long timestamp) {
    this(slot, secret, new KeySignature(secret), timestamp);
  }

  public static boolean writes(KeySlot slot) {
    return slot == KeySlot.PRIMARY || slot == KeySlot.SECONDARY;
  }

  /** As the command line spells it, such as primary-readonly. */
  public static String name(KeySlot slot) {
    return slot.name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  public KeyInfo info() {
    return KeyInfo.newBuilder()
        .setSlot(slot)
        .setFingerprint(signature.fingerprint())
        .setTimestamp(timestamp)
        .build();
  }

  /** Leaves out the secret. */
  @Override
  public String toString() {
    return name(slot) + " key " + signature.fingerprint();
  }
}
