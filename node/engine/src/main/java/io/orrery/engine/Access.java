package io.orrery.engine;

import io.orrery.control.Catalog;
import io.orrery.model.Keyring;
import io.orrery.proto.api.AuditEntry;
import java.util.function.Consumer;

/**
 * What a node knows, at one moment, of who may do what.
 *
 * @param audit takes an entry for the audit log, without blocking
 */
public record Access(Catalog catalog, Keyring keys, Consumer<AuditEntry> audit) {
  /** Of a node that is not part of a running cluster. It lets nobody in. */
  public static final Access NONE = new Access(Catalog.EMPTY, Keyring.EMPTY, entry -> {});

  /** The same, for another version of the catalog. */
  Access following(Catalog next, String configuredKey) {
    boolean sameKeys = catalog.version() != 0 && next.keys().equals(catalog.keys());
    return new Access(
        next, sameKeys ? keys : Keyring.of(next.accountId(), next.keys(), configuredKey), audit);
  }
}
