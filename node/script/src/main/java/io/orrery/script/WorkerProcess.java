package io.orrery.script;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.common.primitives.Longs;
import com.google.common.util.concurrent.Uninterruptibles;
import io.orrery.model.OrreryException;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The node's handle on one child JVM, which it ends when that is idle or stops responding. */
final class WorkerProcess {
  /** For the worker to take a frame, or to stop a script. Some built-ins cannot be interrupted. */
  private static final Duration PATIENCE = Duration.ofSeconds(3);

  private static final Logger LOG = LoggerFactory.getLogger(WorkerProcess.class);
  private static final int MAX_LANES = 128;
  private static final int START_SECONDS = 60;

  private final Process process;
  private final Duration idleTime;
  private final Map<Long, Lane> lanes = new ConcurrentHashMap<>();
  private final CountDownLatch startedOrEnded = new CountDownLatch(1);
  private final Object writeLock = new Object();
  private volatile @Nullable Long writingSinceNanos;
  private long lastUsedNanos = System.nanoTime();
  private long lastLane;
  private boolean ended;

  private WorkerProcess(Process process, Duration idleTime) {
    this.process = process;
    this.idleTime = idleTime;
  }

  static WorkerProcess start(Duration idleTime) {
    ProcessBuilder builder =
        new ProcessBuilder(command()).redirectError(ProcessBuilder.Redirect.INHERIT);
    // The rest may hold keys, or JVM options that are meant for the node.
    builder
        .environment()
        .keySet()
        .removeIf(name -> !name.matches("(?i)LANG|LC_.*|(LD_LIBRARY_)?PATH|MALLOC_.*|SystemRoot"));
    try {
      WorkerProcess worker = new WorkerProcess(builder.start(), idleTime);
      Worker.startDaemon("script-reader", worker::read);
      Worker.startDaemon("script-monitor", worker::monitor);
      return worker;
    } catch (IOException e) {
      throw OrreryException.unavailable("The script engine could not start: " + e.getMessage());
    }
  }

  private static List<String> command() {
    long heapMegabytes = Longs.constrainToRange(Runtime.getRuntime().maxMemory() >> 21, 96, 256);
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    // The worker shares the node's cores, so it is as sparing with the optimising compiler.
    ManagementFactory.getRuntimeMXBean().getInputArguments().stream()
        .filter(option -> option.startsWith("-XX:Tier"))
        .forEach(command::add);
    Collections.addAll(
        command,
        "-Xmx" + heapMegabytes + "m",
        "-Xmn" + heapMegabytes / 8 + "m",
        "-Xms" + heapMegabytes / 4 + "m",
        "-Xss4m",
        "-XX:+UseSerialGC",
        "-XX:-UsePerfData",
        // Standard output carries frames.
        "-Xlog:disable",
        "-XX:+DisplayVMOutputToStderr",
        "--enable-native-access=ALL-UNNAMED",
        "-Dsun.misc.unsafe.memory.access=allow",
        // The interpreter can do without this library, which it would unpack in the home folder.
        "-Dtruffle.attach.library=none",
        "-Dpolyglotimpl.AttachLibraryFailureAction=ignore",
        // A script gives the same answer on every node.
        "-Duser.timezone=UTC",
        "-Duser.language=en",
        "-Duser.country=US",
        "-cp",
        System.getProperty("java.class.path"),
        Worker.class.getName());
    return command;
  }

  /** Puts off the end for idleness. Returns false when the worker has already ended. */
  synchronized boolean retain() {
    lastUsedNanos = System.nanoTime();
    return !ended;
  }

  synchronized Lane newLane() {
    if (ended) {
      throw lost();
    }
    if (lanes.size() >= MAX_LANES) {
      throw OrreryException.unavailable("This node is already running " + MAX_LANES + " scripts.");
    }
    Lane lane = new Lane(this, ++lastLane);
    lanes.put(lastLane, lane);
    return lane;
  }

  void awaitStart() {
    if (!Uninterruptibles.awaitUninterruptibly(startedOrEnded, START_SECONDS, SECONDS)) {
      LOG.warn("The script engine did not start within {} s", START_SECONDS);
      end();
    }
    if (!retain()) {
      throw lost();
    }
  }

  /** If the worker has gone, the lane hears of it through its inbox. */
  void send(Frame frame) {
    byte[] bytes = frame.toBytes();
    synchronized (writeLock) {
      writingSinceNanos = System.nanoTime();
      try {
        OutputStream out = process.getOutputStream();
        out.write(bytes);
        out.flush();
      } catch (IOException e) {
        end();
      } finally {
        writingSinceNanos = null;
      }
    }
  }

  synchronized void end() {
    if (!ended) {
      ended = true;
      // The handle, unlike the process, does not wait for a blocked writer to close the pipe.
      process.toHandle().destroyForcibly();
      lanes.forEach((id, lane) -> lane.deliver(Frame.failed(id, lost())));
      startedOrEnded.countDown();
    }
  }

  private static OrreryException lost() {
    return OrreryException.unavailable("The script engine stopped, and the run had no effect.");
  }

  private void read() {
    try (DataInputStream in = new DataInputStream(process.getInputStream())) {
      while (true) {
        dispatch(Frame.read(in));
      }
    } catch (IOException e) {
      if (retain()) {
        LOG.warn("The script engine stopped ({}); the next script starts it again", e.toString());
      }
    } finally {
      end();
    }
  }

  private void dispatch(Frame frame) {
    switch (frame.kind()) {
      case READY -> startedOrEnded.countDown();
      case ENDED -> {
        retain();
        lanes.remove(frame.lane());
      }
      default -> {
        Lane lane = lanes.get(frame.lane());
        if (lane != null) {
          lane.deliver(frame);
        }
      }
    }
  }

  private void monitor() {
    try {
      while (!process.waitFor(500, MILLISECONDS)) {
        if (isOverdue(writingSinceNanos)
            || lanes.values().stream().anyMatch(lane -> isOverdue(lane.closedAtNanos()))) {
          LOG.warn("Ending the script engine, which is not responding or cannot stop a script");
          end();
        }
        endIfIdle();
      }
    } catch (InterruptedException e) {
      end();
    }
  }

  private static boolean isOverdue(@Nullable Long sinceNanos) {
    return sinceNanos != null && System.nanoTime() - sinceNanos > PATIENCE.toNanos();
  }

  private synchronized void endIfIdle() {
    if (lanes.isEmpty() && System.nanoTime() - lastUsedNanos > idleTime.toNanos()) {
      end();
    }
  }
}
