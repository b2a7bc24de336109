package io.orrery.script;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import com.google.protobuf.ByteString;
import io.orrery.model.Limits;
import io.orrery.model.OrreryException;
import io.orrery.script.Frame.Kind;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The scripts of one transaction or one query page, which share a time limit. For one thread.
 *
 * <p>A call fails with an {@link OrreryException}: 400 when the script threw, 408 when it was
 * stopped for time or memory, 413 when its result is too large, and 503 when it was lost through no
 * fault of its own and may be run again.
 */
public final class Run implements AutoCloseable {
  private final Sandbox sandbox;
  private final @Nullable Operations operations;
  private final Duration limit;
  private final ScriptLog log = new ScriptLog();
  private final Map<String, String> functionNumbers = new HashMap<>();
  private @Nullable Lane scripts;

  /** Apart from the scripts, because a procedure's query may call a function. */
  private @Nullable Lane functions;

  private @Nullable OrreryException stopped;
  private long leftNanos;
  private long deadlineNanos;
  private int callsUnderWay;

  Run(Sandbox sandbox, @Nullable Scope scope, Duration limit) {
    this.sandbox = sandbox;
    this.operations = scope == null ? null : new Operations(scope);
    this.limit = limit;
    this.leftNanos = limit.toNanos();
  }

  /** Returns the response body as JSON, or nothing if none was set. */
  public ByteString procedure(String source, ByteString argumentsJsonArray) {
    return script(source, "procedure", "Execute", argumentsJsonArray, ByteString.EMPTY);
  }

  /** Returns the request body as the trigger left it. */
  public ByteString preTrigger(String source, String operationType, ByteString requestBody) {
    return script(source, "pre", operationType, requestBody, ByteString.EMPTY);
  }

  /** Returns the response body as the trigger left it. */
  public ByteString postTrigger(
      String source, String operationType, ByteString requestBody, ByteString responseBody) {
    return script(source, "post", operationType, requestBody, responseBody);
  }

  /** Arguments and result are JSON, with null for undefined. */
  public @Nullable String function(String source, List<@Nullable String> jsonArguments) {
    Lane lane = functionLane();
    String newNumber = Integer.toString(functionNumbers.size());
    String known = functionNumbers.putIfAbsent(source, newNumber);
    List<@Nullable String> parts = new ArrayList<>();
    parts.add(known == null ? newNumber : known);
    parts.add(known == null ? source : null);
    parts.addAll(jsonArguments);
    return call(lane, Kind.FUNCTION, parts);
  }

  /** What console.log has been given, cut short to fit a response header when percent-encoded. */
  public String log() {
    return log.toString();
  }

  void check(String source) {
    call(functionLane(), Kind.CHECK, List.of(source));
  }

  private Lane functionLane() {
    throwIfStopped();
    if (functions == null) {
      functions = sandbox.openLane();
    }
    return functions;
  }

  private ByteString script(
      String source, String role, String operationType, ByteString request, ByteString response) {
    checkState(operations != null, "a run without a scope has only functions");
    throwIfStopped();
    if (scripts == null) {
      scripts = sandbox.openLane();
    }
    Scope scope = requireNonNull(operations).scope();
    List<@Nullable String> parts =
        Arrays.asList(
            source,
            role,
            scope.selfLink(),
            scope.altLink(),
            operationType,
            request.toStringUtf8(),
            response.toStringUtf8());
    String json = call(scripts, Kind.SCRIPT, parts);
    ByteString body = json == null ? ByteString.EMPTY : ByteString.copyFromUtf8(json);
    if (body.size() > Limits.MAX_PAGE_BYTES) {
      throw Failures.resultTooLarge();
    }
    return body;
  }

  private @Nullable String call(Lane lane, Kind kind, List<@Nullable String> parts) {
    if (callsUnderWay++ == 0) {
      deadlineNanos = System.nanoTime() + leftNanos;
    }
    try {
      lane.send(kind, parts);
      return serve(lane);
    } finally {
      callsUnderWay--;
      leftNanos = deadlineNanos - System.nanoTime();
    }
  }

  private @Nullable String serve(Lane lane) {
    while (true) {
      Frame frame = lane.receive(deadlineNanos);
      if (frame == null) {
        BigDecimal seconds = BigDecimal.valueOf(limit.toMillis(), 3).stripTrailingZeros();
        throw stop(Failures.stopped("ran for more than " + seconds.toPlainString() + " s"));
      }
      switch (frame.kind()) {
        case LOG -> log.append(frame.text(0));
        case OPERATION -> lane.send(Kind.ANSWER, List.of(answer(frame)));
        case RESULT -> {
          return frame.parts().get(0);
        }
        default -> {
          OrreryException failure = frame.failure();
          throw failure.status() == 408 || failure.status() == 503 ? stop(failure) : failure;
        }
      }
    }
  }

  private String answer(Frame frame) {
    // The last fifth of the time is for the script to wind up in.
    if (deadlineNanos - System.nanoTime() < limit.toNanos() / 5) {
      return Operations.NOT_ACCEPTED;
    }
    try {
      String answer = requireNonNull(operations).answer(Operation.of(frame));
      throwIfStopped();
      return answer;
    } catch (OrreryException e) {
      throw stop(e);
    }
  }

  private void throwIfStopped() {
    if (stopped != null) {
      throw stopped;
    }
  }

  private OrreryException stop(OrreryException why) {
    stopped = why;
    if (scripts != null) {
      scripts.close();
    }
    if (functions != null) {
      functions.close();
    }
    return why;
  }

  @Override
  public void close() {
    stop(OrreryException.unavailable("The run has ended."));
  }
}
