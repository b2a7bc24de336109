package io.orrery.api.cosmos;

import org.jspecify.annotations.Nullable;

/** The kinds of resource that are served, and how they nest. */
enum ResourceKind {
  ACCOUNT(null, "", ""),
  DATABASE(ACCOUNT, "dbs", "Databases"),
  OFFER(ACCOUNT, "offers", "Offers"),
  USER(DATABASE, "users", "Users"),
  PERMISSION(USER, "permissions", "Permissions"),
  CONTAINER(DATABASE, "colls", "DocumentCollections"),
  ITEM(CONTAINER, "docs", "Documents"),
  RANGE(CONTAINER, "pkranges", "PartitionKeyRanges"),
  CONFLICT(CONTAINER, "conflicts", "Conflicts"),
  PROCEDURE(CONTAINER, "sprocs", "StoredProcedures"),
  TRIGGER(CONTAINER, "triggers", "Triggers"),
  FUNCTION(CONTAINER, "udfs", "UserDefinedFunctions"),
  OPERATION(CONTAINER, "operations", "");

  private static final ResourceKind[] ALL = values();

  /** The word for it in a path, which is also its type in a signature. */
  final String segment;

  /** The property of a feed that lists it. */
  final String feedProperty;

  private final @Nullable ResourceKind parent;

  ResourceKind(@Nullable ResourceKind parent, String segment, String feedProperty) {
    this.parent = parent;
    this.segment = segment;
    this.feedProperty = feedProperty;
  }

  @Nullable ResourceKind child(String childSegment) {
    for (ResourceKind kind : ALL) {
      if (kind.parent == this && kind.segment.equals(childSegment)) {
        return kind;
      }
    }
    return null;
  }

  boolean isInContainer() {
    return parent == CONTAINER;
  }
}
