package io.orrery.replication.raft;

/**
 * Ratis has stopped a replica that is not in its group's configuration. Nothing is wrong with it.
 */
public final class Dismissed extends Exception {
  private static final long serialVersionUID = 1;

  Dismissed() {
    super("the replica is not in its group's configuration", null, false, false);
  }
}
