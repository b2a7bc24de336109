package io.orrery.script;

import static com.google.common.util.concurrent.Uninterruptibles.awaitUninterruptibly;
import static com.google.common.util.concurrent.Uninterruptibles.takeUninterruptibly;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.common.base.Ascii;
import io.orrery.model.OrreryException;
import io.orrery.script.Frame.Kind;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Consumer;
import org.graalvm.polyglot.PolyglotException;
import org.jspecify.annotations.Nullable;

/** The worker's end of one {@link Lane}: a thread that runs its calls in one {@link Realm}. */
final class Session {
  private static final int EVICTION_SECONDS = 3;

  private final long lane;
  private final Scripts scripts;
  private final Consumer<Frame> node;
  private final Executor threads;

  /** The two ends take turns, so it holds a few frames at most. */
  private final BlockingQueue<Frame> inbox = new LinkedBlockingQueue<>();

  private final CountDownLatch released = new CountDownLatch(1);
  private final CountDownLatch closedByNode = new CountDownLatch(1);
  private volatile @Nullable Realm realm;
  private volatile boolean calling;
  private volatile boolean stopping;
  private volatile long threadId;
  private volatile long allocatedBefore;

  /** The heap in use when memory ran out for this session, or zero. */
  private volatile long usedAtExhaustion;

  private boolean overflowed;
  private int loggedChars;

  Session(long lane, Scripts scripts, Consumer<Frame> node, Executor threads) {
    this.lane = lane;
    this.scripts = scripts;
    this.node = node;
    this.threads = threads;
  }

  void deliver(Frame frame) {
    if (frame.kind() == Kind.CLOSE) {
      closedByNode.countDown();
      stop();
    } else {
      inbox.add(frame);
    }
  }

  /** Returns when the node has closed the lane. */
  void serve() {
    threadId = Thread.currentThread().getId();
    allocatedBefore = HeapGuard.allocatedBytes(threadId);
    takeCalls();
    release();
    if (usedAtExhaustion > 0) {
      node.accept(Frame.failed(lane, HeapGuard.judge(usedAtExhaustion, allocatedBytes())));
    } else if (overflowed) {
      node.accept(Frame.failed(lane, Failures.stopped("ran out of stack")));
    }
    released.countDown();
    awaitUninterruptibly(closedByNode);
  }

  boolean holdsContext() {
    return realm != null;
  }

  long allocatedBytes() {
    return HeapGuard.allocatedBytes(threadId) - allocatedBefore;
  }

  /** Stops the session to free its memory, and waits for that. */
  void evict(long usedBytes) {
    usedAtExhaustion = usedBytes;
    stop();
    if (!awaitUninterruptibly(released, EVICTION_SECONDS, SECONDS)) {
      node.accept(Frame.failed(lane, Failures.stopped("used too much memory")));
      Worker.halt("a script that fills the heap cannot be interrupted");
    }
  }

  private void stop() {
    stopping = true;
    inbox.add(Frame.of(Kind.CLOSE, lane));
    if (calling) {
      threads.execute(this::closeRealm);
    }
  }

  private void closeRealm() {
    Realm open = realm;
    if (open != null) {
      try {
        open.close();
      } catch (PolyglotException | IllegalStateException ignored) {
        // Another thread is closing it too.
      }
    }
  }

  private void release() {
    closeRealm();
    realm = null;
  }

  private void takeCalls() {
    try {
      realm = new Realm(scripts, this::ask);
      while (!stopping) {
        Frame call = takeUninterruptibly(inbox);
        calling = true;
        Frame reply = stopping ? null : reply(call);
        calling = false;
        if (reply != null && !stopping) {
          node.accept(reply);
        }
      }
    } catch (OutOfMemoryError e) {
      exhausted();
    } catch (PolyglotException e) {
      if (!e.isResourceExhausted()) {
        throw e;
      }
      exhausted();
    }
  }

  private @Nullable Frame reply(Frame call) {
    try {
      return Frame.of(Kind.RESULT, lane, requireNonNull(realm).call(call));
    } catch (OrreryException e) {
      return Frame.failed(lane, e);
    } catch (PolyglotException | IllegalStateException e) {
      if (stopping) {
        return null;
      }
      if (e instanceof PolyglotException polyglot && polyglot.isResourceExhausted()) {
        throw e;
      }
      String problem = String.valueOf(e.getMessage());
      // A class that ran out of stack or heap as it loaded stays broken for every script.
      if (problem.startsWith(NoClassDefFoundError.class.getName())) {
        Worker.halt(problem);
      }
      return Frame.failed(lane, Failures.threw(0, problem));
    }
  }

  private void exhausted() {
    if (usedAtExhaustion == 0) {
      usedAtExhaustion = HeapGuard.usedBytes();
    }
    stopping = true;
  }

  /** Throws nothing, since the script could catch it and go on with the two ends out of step. */
  private String ask(Kind kind, List<@Nullable String> parts) {
    try {
      if (stopping) {
        return Operations.NOT_ACCEPTED;
      }
      if (kind == Kind.LOG) {
        log(requireNonNull(parts.get(0)));
        return "";
      }
      node.accept(new Frame(kind, lane, parts));
      Frame answer = takeUninterruptibly(inbox);
      return answer.kind() == Kind.ANSWER ? answer.text(0) : Operations.NOT_ACCEPTED;
    } catch (StackOverflowError e) {
      overflowed = true;
      stopping = true;
    } catch (OutOfMemoryError e) {
      exhausted();
    }
    return Operations.NOT_ACCEPTED;
  }

  private void log(String text) {
    String fitting = Ascii.truncate(text, ScriptLog.MAX_ENCODED_CHARS - loggedChars, "");
    if (!fitting.isEmpty()) {
      loggedChars += fitting.length();
      node.accept(Frame.of(Kind.LOG, lane, fitting));
    }
  }
}
