package io.orrery.client;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.orrery.proto.api.ConsistencyLevel;
import io.orrery.proto.api.Nothing;
import io.orrery.proto.api.ReadChanges;
import io.orrery.proto.api.Request;
import io.orrery.proto.api.Response;
import java.time.Duration;
import java.time.Instant;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A container's changes, in order for each partition key. Unless told otherwise it gives the latest
 * version of every item, from the beginning. Not for sharing between threads.
 */
public final class ChangeFeed {
  /** The longest that the server holds a call. */
  public static final Duration MAX_WAIT = Duration.ofMillis(1500);

  private final Transport transport;
  private final Call.Scope scope;
  private final Request.Builder request;
  private final ReadChanges.Builder changes;
  private @Nullable String region;

  ChangeFeed(Transport transport, Call.Scope scope, Request.Builder request) {
    this.transport = transport;
    this.scope = scope;
    this.request = request.setConsistency(transport.settings().consistency());
    this.changes = ReadChanges.newBuilder().setEnveloped(true);
  }

  /**
   * Gives every version, and deletes. Such a feed starts now or at a continuation, and fails with
   * 400 once its position is older than the change log.
   */
  @CanIgnoreReturnValue
  public ChangeFeed allVersionsAndDeletes() {
    changes.setMode(ReadChanges.Mode.ALL_VERSIONS_AND_DELETES);
    return changes.hasSinceSeconds() ? this : fromNow();
  }

  @CanIgnoreReturnValue
  public ChangeFeed fromNow() {
    changes.setNow(Nothing.getDefaultInstance());
    return this;
  }

  /** Starts at a time, to the second. Only for latest versions. */
  @CanIgnoreReturnValue
  public ChangeFeed since(Instant time) {
    changes.setSinceSeconds(time.getEpochSecond());
    return this;
  }

  /** Follows only a partition key, or a prefix of a hierarchical one. */
  @CanIgnoreReturnValue
  public ChangeFeed key(Key key) {
    changes.getScopeBuilder().setKey(key.message());
    return this;
  }

  /** Follows only one of {@link Container#feedRanges}. */
  @CanIgnoreReturnValue
  public ChangeFeed range(FeedRange range) {
    changes.getScopeBuilder().setStartEpk(range.start()).setEndEpk(range.end());
    return this;
  }

  /** 100 unless set. A page never cuts a commit, so it may hold more. */
  @CanIgnoreReturnValue
  public ChangeFeed pageSize(int maxChanges) {
    changes.getScopeBuilder().getPageBuilder().setMaxItems(maxChanges);
    return this;
  }

  /** When there is no change, has the server wait for one, and answer the moment it commits. */
  @CanIgnoreReturnValue
  public ChangeFeed waitUpTo(Duration time) {
    if (time.isNegative() || time.compareTo(MAX_WAIT) > 0) {
      throw new IllegalArgumentException("A wait must be from 0 to 1.5 s: " + time);
    }
    changes.setWaitMillis((int) time.toMillis());
    return this;
  }

  /** Reads at this level, which may not be stronger than the account's. */
  @CanIgnoreReturnValue
  public ChangeFeed consistency(ConsistencyLevel level) {
    request.setConsistency(level);
    return this;
  }

  /** Asks this region's endpoint and no other. */
  @CanIgnoreReturnValue
  public ChangeFeed region(String name) {
    region = name;
    return this;
  }

  public Operation<ChangePage> firstPage() {
    return page("");
  }

  /** The page after the one that gave the continuation, which holds its own scope and start. */
  public Operation<ChangePage> page(String continuation) {
    Json json = transport.settings().json();
    return ask(
        from(continuation),
        response ->
            new ChangePage(
                response.getItemsList().stream().map(entry -> new Change(entry, json)).toList(),
                response.getContinuation(),
                response.getStatus() == 304,
                response.getRegion()));
  }

  /** Yields about how many commits follow a continuation, or the start if that is empty. */
  public Operation<Long> lag(String continuation) {
    return ask(
        from(continuation).setMeasureOnly(true).clearWaitMillis(), Response::getChangesBehind);
  }

  private ReadChanges.Builder from(String continuation) {
    ReadChanges.Builder asked = changes.build().toBuilder();
    asked.getScopeBuilder().getPageBuilder().setContinuation(continuation);
    return asked;
  }

  private <T> Operation<T> ask(ReadChanges.Builder asked, Function<Response, T> decoder) {
    Operation<T> operation =
        new Operation<>(
            transport, Call.Kind.READ, request.build().toBuilder().setReadChanges(asked), decoder);
    operation.region = region;
    operation.scope = scope;
    return operation;
  }
}
