package io.orrery.chaos.store;

import java.util.List;

/**
 * One request to a {@link Store}.
 *
 * @param session calls with the same number share a session, and never overlap
 * @param region where to send it: a region, or a node with a side door; when empty, anywhere
 * @param document what to write. Its ETag, if any, is the condition. Reads use only its names.
 * @param accounts what a transfer by batch writes beside its receipt. One without an ETag is new.
 * @param continuation where a read of changes starts; now, when empty
 */
public record Call(
    int session,
    Kind kind,
    String region,
    Document document,
    List<Document> accounts,
    String continuation) {
  /** What is asked. */
  public enum Kind {
    READ(false),
    /** The first page of the document's logical partition. */
    READ_ALL(false),
    /** The accounts of the logical partition, by one query. */
    READ_ACCOUNTS(false),
    /** A page of every version written in the logical partition. */
    READ_CHANGES(false),
    CREATE(true),
    UPSERT(true),
    REPLACE(true),
    /** One batch creates the receipt, and replaces the accounts if they are as they were read. */
    TRANSFER_BY_REPLACE(true),
    /** One batch creates the receipt, and increments the accounts' balances. */
    TRANSFER_BY_PATCH(true),
    TRANSFER_BY_PROCEDURE(true),
    /** Stores the procedure that transfers. */
    INSTALL_PROCEDURE(true);

    private final boolean writes;

    Kind(boolean writes) {
      this.writes = writes;
    }

    public boolean writes() {
      return writes;
    }
  }

  Call in(String other) {
    return new Call(session, kind, other, document, accounts, continuation);
  }
}
