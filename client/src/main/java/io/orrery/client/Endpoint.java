package io.orrery.client;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.common.net.HostAndPort;
import io.netty.channel.EventLoop;
import io.orrery.client.Attempt.Cause;
import io.orrery.client.Attempt.Loss;
import io.orrery.proto.KeySignature;
import io.orrery.proto.api.Nothing;
import io.orrery.proto.api.Request;
import io.orrery.proto.api.RequestBatch;
import io.orrery.proto.api.Response;
import java.net.URI;
import java.time.Instant;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One address of the cluster, and whether it is answering. A slow request does not show that a
 * server has stopped, so an endpoint that goes quiet is probed with one that is answered at once.
 * Confined to the event loop.
 */
final class Endpoint {
  static final Request READ_ACCOUNT =
      Request.newBuilder().setReadAccount(Nothing.getDefaultInstance()).build();

  private static final long PROBE_AFTER = MILLISECONDS.toNanos(300);
  private static final long SILENT_AFTER = MILLISECONDS.toNanos(1200);
  private static final long DISCONNECT_AFTER = SECONDS.toNanos(12);
  private static final long REDIAL_AFTER = MILLISECONDS.toNanos(100);

  private final String url;
  private final HostAndPort address;
  private final Dialer dialer;
  private final EventLoop loop;
  private @Nullable CallStream stream;

  /** Why the endpoint is thought to be down; cleared by any answer. */
  private @Nullable Loss trouble;

  /** What the latest stream last presented. */
  private Credentials.@Nullable Proof presented;

  private long closedNanos;
  private long quietSinceNanos;
  private long probedNanos = System.nanoTime();
  private boolean wanted;

  Endpoint(String url, Dialer dialer, EventLoop loop) {
    this.url = url;
    this.address = address(url);
    this.dialer = dialer;
    this.loop = loop;
  }

  static HostAndPort address(String url) {
    URI uri = URI.create(url);
    if (!"https".equalsIgnoreCase(uri.getScheme())
        || uri.getRawAuthority() == null
        || uri.getRawUserInfo() != null) {
      throw new IllegalArgumentException("An endpoint looks like https://host:port, not " + url);
    }
    // URI knows no host in a name with an underscore, which containers often have.
    HostAndPort address = HostAndPort.fromString(uri.getRawAuthority());
    return address.withDefaultPort(443);
  }

  /**
   * Asking about an endpoint that is down has it probed, so that it is used again once it is up.
   */
  boolean isAvailable() {
    wanted = trouble != null;
    return trouble == null;
  }

  void send(Request.Builder request, Attempt attempt, long nowNanos) {
    attempt.startedNanos = nowNanos;
    if (stream == null) {
      if (trouble != null
          && nowNanos - closedNanos < REDIAL_AFTER
          && dialer.proof().equals(presented)) {
        attempt.lost(trouble, false);
        return;
      }
      presented = dialer.proof();
      stream = new CallStream(this, dialer.dial(address, loop, presented), loop);
      stream.start();
      // A process's first connection spends a while loading classes.
      quietSinceNanos = System.nanoTime();
    } else if (stream.isIdle() && trouble == null) {
      quietSinceNanos = nowNanos;
    }
    stream.send(request, attempt);
  }

  /** Reads the account, telling the listener nothing if there is no answer. */
  void readAccount(long nowNanos, Consumer<Response> listener) {
    send(READ_ACCOUNT.toBuilder(), new AccountRead(listener), nowNanos);
  }

  void sweep(long nowNanos) {
    CallStream current = stream;
    boolean waiting = current != null && !current.isIdle();
    long quiet = waiting ? nowNanos - quietSinceNanos : 0;
    if (quiet > SILENT_AFTER) {
      trouble = new Loss(Cause.ABANDONED, url + " does not answer");
      if (current != null && quiet > DISCONNECT_AFTER) {
        current.close(trouble);
        return;
      }
    }
    boolean inQuestion = quiet > PROBE_AFTER || (wanted && trouble != null);
    if (inQuestion && nowNanos - probedNanos > PROBE_AFTER) {
      probedNanos = nowNanos;
      wanted = false;
      readAccount(nowNanos, proofOfLife -> {});
    }
    if (current != null) {
      current.abandonOverdue(nowNanos);
    }
  }

  /** Has the batch carry the client's credential, if the stream has yet to present it. */
  void renewProof(RequestBatch.Builder batch) {
    Credentials.Proof current = dialer.proof();
    if (!current.equals(presented)) {
      presented = current;
      String date = KeySignature.date(Instant.now());
      batch.setDate(date).setAuthorization(current.authorization(date));
    }
  }

  void heard() {
    trouble = null;
    quietSinceNanos = System.nanoTime();
  }

  void streamClosed(Loss loss) {
    stream = null;
    trouble = loss;
    closedNanos = System.nanoTime();
  }

  void close() {
    if (stream != null) {
      stream.close(new Loss(Cause.DISCONNECTED, "The client is closed"));
    }
  }

  @Override
  public String toString() {
    return url;
  }

  private static final class AccountRead extends Attempt {
    private final Consumer<Response> listener;

    AccountRead(Consumer<Response> listener) {
      this.listener = listener;
    }

    @Override
    void answered(Response response) {
      listener.accept(response);
    }

    @Override
    void lost(Loss loss, boolean delivered) {}

    @Override
    boolean shouldAbandon(long nowNanos) {
      return nowNanos - startedNanos > DISCONNECT_AFTER;
    }
  }
}
