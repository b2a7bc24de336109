package io.orrery.control;

import io.orrery.proto.catalog.CatalogChange;
import io.orrery.protocol.Authority;
import java.util.List;

/** A node's copy of the catalog, and the lease that came with it. Any thread may use it. */
public final class CatalogCache {
  private final Runnable onChange;
  private volatile Catalog catalog;
  private volatile Authority authority;

  CatalogCache(Catalog saved, Runnable onChange) {
    this.onChange = onChange;
    catalog = saved;
    authority = new Authority(saved.topology(), 0);
  }

  public Catalog catalog() {
    return catalog;
  }

  public Authority authority() {
    return authority;
  }

  /** A lease is taken only together with the changes that it was granted under. */
  void accept(List<CatalogChange> changes, long leaseUntil) {
    boolean changed;
    synchronized (this) {
      Catalog next = catalog;
      for (CatalogChange change : changes) {
        next = next.apply(change);
      }
      changed = next.version() != catalog.version();
      boolean current =
          changes.isEmpty() || next.version() >= changes.get(changes.size() - 1).getVersion();
      // In this order: whoever has a topology must find the partitions that go with it.
      catalog = next;
      authority =
          new Authority(
              next.topology(), Math.max(authority.leaseUntil(), current ? leaseUntil : 0));
    }
    if (changed) {
      onChange.run();
    }
  }
}
