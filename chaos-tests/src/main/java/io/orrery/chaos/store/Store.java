package io.orrery.chaos.store;

import java.time.Duration;

/** The container under test, as one kind of client reaches it. Many threads call it at once. */
public interface Store extends AutoCloseable {
  String DATABASE = "chaos";
  String CONTAINER = "items";

  /** Long enough for a client to follow an election, short enough to keep trying other things. */
  Duration TIMEOUT = Duration.ofSeconds(3);

  /** Blocks until the call ends. Whatever the cluster does is a reply, not an exception. */
  Reply call(Call call) throws InterruptedException;

  @Override
  void close();
}
