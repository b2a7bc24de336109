package io.orrery.client;

/**
 * The session has written or read something that a failover has since lost (410/9001). Operations
 * on that partition keep failing in this session until {@link #acceptLoss} is called. The lost
 * writes appear in the container's conflicts feed once their region returns.
 */
public final class SessionLostException extends OrreryException {
  private static final long serialVersionUID = 1L;

  private final transient Runnable forget;

  SessionLostException(String message, boolean outcomeUnknown, Runnable forget) {
    super(410, 9001, message, outcomeUnknown);
    this.forget = forget;
  }

  /** Lets the session go on from the history that survived. */
  public void acceptLoss() {
    forget.run();
  }
}
