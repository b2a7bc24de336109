package io.orrery.chaos.cluster;

import io.orrery.client.ClusterFile;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** A running cluster's machines. Faults of the links between them go through the admin API. */
public interface Cluster extends AutoCloseable {
  Topology topology();

  /** How clients reach it. */
  ClusterFile file();

  /** The URLs of the nodes that clients can also enter by, past their region's gateway. */
  Map<String, String> sideDoors();

  /** Ends a node without warning, and returns once it is gone. */
  void kill(String node) throws IOException, InterruptedException;

  /** Starts a node again, if it is not running. Does not wait for it to be ready. */
  void start(String node) throws IOException, InterruptedException;

  void pause(String node) throws IOException, InterruptedException;

  void resume(String node) throws IOException, InterruptedException;

  /** Takes a node off the network, unknown to it and to the others. */
  void disconnect(String node) throws IOException, InterruptedException;

  /** The node may come back at another address. */
  void reconnect(String node) throws IOException, InterruptedException;

  /** Kills a node and deletes its data. */
  void wipe(String node) throws IOException, InterruptedException;

  /** Sets a node's wall clock this far from the true time. */
  void skewClock(String node, Duration skew) throws IOException, InterruptedException;

  /**
   * Kills the nodes together and discards whatever they had not synced to disk.
   *
   * @return whether unsynced data was seen to vanish from each disk
   */
  boolean cutPower(List<String> nodes) throws IOException, InterruptedException;

  /** Says, for each node that has ended of its own accord, how it did. */
  List<String> crashes() throws InterruptedException;

  /** Ends every node. */
  @Override
  void close();
}
