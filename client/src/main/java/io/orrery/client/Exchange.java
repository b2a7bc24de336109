package io.orrery.client;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.orrery.client.Session.Tokens;
import io.orrery.proto.api.ConsistencyLevel;
import io.orrery.proto.api.Request;
import io.orrery.proto.api.RequestId;
import io.orrery.proto.api.Response;
import java.security.SecureRandom;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One operation from its first attempt to its result. It makes one attempt at a time, and after its
 * construction is confined to the event loop.
 */
final class Exchange<T> extends Attempt implements Runnable {
  /** The server remembers a request id for two minutes; a later retry could apply twice. */
  private static final long MAX_RETRY_WINDOW = SECONDS.toNanos(100);

  /** The server answers within ten seconds. */
  private static final long ATTEMPT_TIMEOUT = SECONDS.toNanos(12);

  private static final long SLOW_AFTER = MILLISECONDS.toNanos(300);
  private static final long READ_REGION_PATIENCE = SECONDS.toNanos(2);
  private static final long FIRST_CONTACT_WINDOW = SECONDS.toNanos(2);
  private static final long FIRST_BACKOFF = MILLISECONDS.toNanos(4);
  private static final long MAX_BACKOFF = MILLISECONDS.toNanos(200);

  /** Above every limit of the server's, and below what would break the stream for other calls. */
  private static final int MAX_REQUEST_BYTES = 4 << 20;

  // Random per process and then counted: unique without drawing on the system's entropy per write.
  private static final long ID_HIGH = new SecureRandom().nextLong();
  private static final AtomicLong ID_LOW = new AtomicLong(new SecureRandom().nextLong());

  private final Transport transport;
  private final Router router;
  private final Call call;
  private final int toleratedStatus;
  private final Function<Response, T> decoder;
  private final CompletableFuture<T> result = new CompletableFuture<>();
  private final @Nullable RequestId id;
  private final long beganNanos = System.nanoTime();
  private final long deadlineNanos;
  private final long retryUntilNanos;

  private Tokens sentTokens = Tokens.NONE;
  private @Nullable Routes routes;
  private List<Endpoint> candidates = List.of();
  private @Nullable Endpoint endpoint;
  private int firstCandidate;
  private int retries;
  private boolean discovering;

  /** Some attempt may have been applied. */
  private boolean inDoubt;

  /** Where the first such attempt went, until one goes elsewhere. */
  private @Nullable Endpoint doubted;

  Exchange(Transport transport, Call call, int toleratedStatus, Function<Response, T> decoder) {
    this.transport = transport;
    this.router = transport.router();
    this.call = call;
    this.toleratedStatus = toleratedStatus;
    this.decoder = decoder;
    this.id =
        call.kind().changes
            ? RequestId.newBuilder().setHigh(ID_HIGH).setLow(ID_LOW.incrementAndGet()).build()
            : null;
    long timeout = call.timeout().toNanos();
    long window = Math.min(timeout, MAX_RETRY_WINDOW);
    if (call.kind().isLengthy()) {
      // The long timeout is for a cluster that is at work, not for one that keeps refusing.
      deadlineNanos = beganNanos + timeout;
      retryUntilNanos = beganNanos + Math.min(window, transport.timeout().toNanos());
    } else {
      deadlineNanos = beganNanos + window;
      retryUntilNanos = deadlineNanos;
    }
  }

  CompletableFuture<T> result() {
    return result;
  }

  /** Makes the next attempt. */
  @Override
  public void run() {
    long now = System.nanoTime();
    if (transport.isClosed() || result.isDone()) {
      abort();
    } else if (now - retryUntilNanos >= 0) {
      fail(408, 0, "The operation timed out");
    } else if (call.request().getSerializedSize() > MAX_REQUEST_BYTES) {
      fail(413, 0, "The request is larger than the limit of 2 MB");
    } else {
      try {
        attempt(now);
      } catch (RuntimeException e) {
        fail(503, 0, "Cannot send the request: " + e);
      }
    }
  }

  void abort() {
    fail(503, 0, "The client is closed");
  }

  private void attempt(long now) {
    String region = call.region();
    Endpoint pinned = region == null ? null : router.region(region);
    boolean routed = call.kind() == Call.Kind.READ || call.kind() == Call.Kind.WRITE;
    // An unknown region may have been added since the last look, so look once more.
    boolean mustLook = region == null ? routed && !router.isDiscovered() : pinned == null;
    if (mustLook && discovering && retries == 0) {
      fail(400, 0, "There is no region " + region + "; there are " + router.regionNames());
      return;
    }
    discovering = mustLook;
    if (!router.routes().equals(routes)) {
      routes = router.routes();
      firstCandidate = 0;
    }
    candidates =
        pinned != null
            ? List.of(pinned)
            : router.routes().of(discovering ? Call.Kind.LOOKUP : call.kind());
    endpoint = Routes.choose(candidates, firstCandidate);
    sent = false;
    endpoint.send(discovering ? Endpoint.READ_ACCOUNT.toBuilder() : request(), this, now);
  }

  private Request.Builder request() {
    Request.Builder request =
        call.request().toBuilder()
            .setFailOnLostSession(true)
            .setAllowTentative(call.kind() == Call.Kind.WRITE);
    if (id != null) {
      request.setId(id).setRetry(inDoubt);
    }
    Call.Scope scope = session();
    if (scope != null && request.getSessionToken().isEmpty()) {
      sentTokens = scope.session().tokens(scope.name());
      if (!sentTokens.text().isEmpty()) {
        request
            .setSessionToken(sentTokens.text())
            .setTarget(request.getTarget().toBuilder().setIntendedContainerRid(sentTokens.rid()));
      }
    }
    return request;
  }

  /** A read at a level weaker than Session neither obeys the session nor moves it. */
  private Call.@Nullable Scope session() {
    ConsistencyLevel level = call.request().getConsistency();
    return level == ConsistencyLevel.EVENTUAL || level == ConsistencyLevel.CONSISTENT_PREFIX
        ? null
        : call.scope();
  }

  @Override
  void answered(Response response) {
    router.noteReached();
    if (discovering && response.hasAccount()) {
      router.learn(response, startedNanos);
      retries = 0;
      firstCandidate = 0;
      run();
      return;
    }
    int status = response.getStatus();
    int subStatus = response.getSubStatus();
    String message = response.getMessage();
    switch (Verdict.of(call.request(), response)) {
      case DEFINITE -> conclude(response);
      case REFUSED -> fail(status, subStatus, message);
      case FAULTED -> {
        doubt();
        fail(status, subStatus, message);
      }
      case THROTTLED ->
          retry(status, subStatus, message, MILLISECONDS.toNanos(response.getRetryAfterMillis()));
      case MISDIRECTED -> {
        if (call.region() != null) {
          fail(status, subStatus, message);
        } else {
          retryElsewhere(status, subStatus, message);
        }
      }
      case UNAVAILABLE -> retryElsewhere(status, subStatus, message);
      case TIMED_OUT -> {
        doubt();
        retryElsewhere(status, subStatus, message);
      }
      case CONTAINER_REPLACED -> containerReplaced(response);
      case SESSION_LOST -> sessionLost(response);
    }
  }

  @Override
  void lost(Loss loss, boolean delivered) {
    if (delivered) {
      doubt();
    }
    Cause cause = loss.cause();
    // A client that has never got through is more likely misconfigured than in an outage.
    boolean hopeless =
        cause == Cause.DISCONNECTED
            && !router.hasReachedCluster()
            && retries >= candidates.size()
            && System.nanoTime() - beganNanos > FIRST_CONTACT_WINDOW;
    boolean barred =
        cause.isPermanent() && (!router.hasReachedCluster() || retries >= candidates.size());
    if (hopeless || barred || transport.isClosed()) {
      fail(cause.status, 0, loss.message());
    } else if (cause == Cause.BACKLOG) {
      retry(cause.status, 0, loss.message(), 0);
    } else {
      retryElsewhere(cause.status, 0, loss.message());
    }
  }

  @Override
  boolean shouldAbandon(long nowNanos) {
    if (nowNanos - deadlineNanos >= 0 || result.isDone()) {
      return true;
    }
    // A call that the server was asked to hold is not slow until then.
    long held = sent ? MILLISECONDS.toNanos(call.request().getReadChanges().getWaitMillis()) : 0;
    long age = nowNanos - startedNanos - held;
    if (age < SLOW_AFTER || endpoint == null || (call.kind().isLengthy() && sent)) {
      return false;
    }
    if (age > ATTEMPT_TIMEOUT) {
      return true;
    }
    if (call.region() != null && !discovering) {
      return false;
    }
    // A region that is cut off holds its calls, and cannot know that another has taken over.
    router.refreshSoon();
    Routes current = router.routes();
    if (call.kind() == Call.Kind.READ
        && age > READ_REGION_PATIENCE
        && !current.writes().contains(endpoint)
        && current.writes().stream().anyMatch(Endpoint::isAvailable)) {
      // The region answers, but may be waiting for writes that cannot reach it.
      return true;
    }
    Endpoint best = Routes.choose(current.of(discovering ? Call.Kind.LOOKUP : call.kind()), 0);
    return !best.equals(endpoint)
        && best.isAvailable()
        && (!endpoint.isAvailable() || !current.equals(routes));
  }

  private void doubt() {
    if (call.kind().changes && !discovering) {
      doubted = !inDoubt || Objects.equals(doubted, endpoint) ? endpoint : null;
      inDoubt = true;
    }
  }

  /** With every region writing, only the one that took an attempt is sure to know of it. */
  private boolean refusalSettlesDoubt() {
    return !inDoubt
        || call.kind() != Call.Kind.WRITE
        || !router.isMultiWrite()
        || Objects.equals(doubted, endpoint);
  }

  private void conclude(Response response) {
    int status = response.getStatus();
    T value;
    try {
      Call.Scope scope = session();
      if (scope != null) {
        // A refusal is a read too: what it saw must not be unseen.
        scope
            .session()
            .observe(scope.name(), response.getOwnerRid(), response.getSessionToken(), sentTokens);
      }
      if (discovering || (status >= 400 && status != toleratedStatus)) {
        inDoubt = !refusalSettlesDoubt();
        fail(status, response.getSubStatus(), response.getMessage());
        return;
      }
      value = decoder.apply(response);
    } catch (BatchException rolledBack) {
      if (refusalSettlesDoubt()) {
        fail(rolledBack);
      } else {
        fail(rolledBack.status(), rolledBack.subStatus(), String.valueOf(rolledBack.getMessage()));
      }
      return;
    } catch (RuntimeException e) {
      doubt();
      fail(502, 0, "Cannot understand the server's answer: " + e.getMessage());
      return;
    }
    transport.finished();
    result.complete(value);
  }

  private void containerReplaced(Response response) {
    Call.Scope scope = session();
    if (scope != null) {
      scope.session().forgetContainer(scope.name(), sentTokens.rid());
    }
    if (inDoubt || sentTokens.text().isEmpty()) {
      // The old container may have taken the write, and the new one would take it again.
      fail(response.getStatus(), response.getSubStatus(), response.getMessage());
    } else {
      retry(response.getStatus(), response.getSubStatus(), response.getMessage(), 0);
    }
  }

  private void sessionLost(Response response) {
    Call.Scope scope = session();
    Tokens lost = sentTokens;
    Runnable forget =
        scope == null
            ? () -> {}
            : () -> scope.session().forgetLost(scope.name(), response.getRangeId(), lost);
    fail(new SessionLostException(response.getMessage(), inDoubt, forget));
  }

  private void retryElsewhere(int status, int subStatus, String message) {
    router.refreshSoon();
    firstCandidate = candidates.indexOf(endpoint) + 1;
    retry(status, subStatus, message, 0);
  }

  private void retry(int status, int subStatus, String message, long atLeastNanos) {
    long ceiling = Math.min(MAX_BACKOFF, FIRST_BACKOFF << Math.min(retries++, 10));
    long delay = Math.max(atLeastNanos, ThreadLocalRandom.current().nextLong(ceiling / 2, ceiling));
    if (System.nanoTime() + delay - retryUntilNanos >= 0) {
      fail(status, subStatus, message);
    } else {
      transport.retryAfter(this, delay);
    }
  }

  private void fail(int status, int subStatus, String message) {
    fail(new OrreryException(status, subStatus, message, inDoubt));
  }

  private void fail(OrreryException failure) {
    transport.finished();
    result.completeExceptionally(failure);
  }
}
