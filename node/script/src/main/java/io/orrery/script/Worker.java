package io.orrery.script;

import java.io.DataInputStream;
import java.io.EOFException;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;

/** The child JVM. It takes frames on standard input, and ends when that does. */
final class Worker {
  private final FileOutputStream out = new FileOutputStream(FileDescriptor.out);
  private final Map<Long, Session> sessions = new ConcurrentHashMap<>();
  private final Scripts scripts = new Scripts();
  private final HeapGuard heap = new HeapGuard(sessions.values());

  /** The node bounds the number of sessions. */
  private final Executor threads = Executors.newCachedThreadPool();

  private Worker() {}

  public static void main(String[] arguments) throws IOException {
    System.setOut(System.err);
    Thread.setDefaultUncaughtExceptionHandler((thread, e) -> halt(e.toString()));
    offerToOutOfMemoryKiller();
    try {
      new Worker().serve();
    } catch (EOFException e) {
      Runtime.getRuntime().halt(0);
    }
  }

  static void startDaemon(String name, Runnable task) {
    Thread thread = new Thread(task, name);
    thread.setDaemon(true);
    thread.start();
  }

  /** The node starts another worker, and runs that were under way are run again. */
  static void halt(String why) {
    try {
      System.err.println("The script engine is stopping: " + why);
    } finally {
      Runtime.getRuntime().halt(1);
    }
  }

  /** When a container runs out of memory, Linux should end this process rather than the node. */
  private static void offerToOutOfMemoryKiller() {
    try {
      Files.writeString(Path.of("/proc/self/oom_score_adj"), "1000");
    } catch (IOException ignored) {
      // Not Linux.
    }
  }

  private void serve() throws IOException {
    scripts.warmUp();
    startDaemon("heap-guard", heap::watch);
    send(Frame.of(Frame.Kind.READY, 0));
    DataInputStream in = new DataInputStream(System.in);
    while (true) {
      Frame frame = Frame.read(in);
      Session session = sessions.get(frame.lane());
      if (session == null) {
        session = begin(frame.lane());
      }
      session.deliver(frame);
    }
  }

  private Session begin(long lane) {
    Session session = new Session(lane, scripts, this::send, threads);
    sessions.put(lane, session);
    heap.wake();
    threads.execute(
        () -> {
          session.serve();
          sessions.remove(lane);
          send(Frame.of(Frame.Kind.ENDED, lane));
        });
    return session;
  }

  /** One native call for each frame, so that a script that overflows its stack cannot cut one. */
  private void send(Frame frame) {
    byte[] bytes = frame.toBytes();
    synchronized (out) {
      try {
        out.write(bytes);
      } catch (IOException e) {
        Runtime.getRuntime().halt(0);
      }
    }
  }
}
