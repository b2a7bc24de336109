package io.orrery.chaos.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.BufferedWriter;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;

/** The official Java SDK, which runs as {@link SdkProcess} behind a pipe of JSON lines. */
public final class SdkStore implements Store {
  static final ObjectMapper JSON = new ObjectMapper();
  static final String READY = "Ready";

  /** The SDK's process times calls out itself, so this only passes if it is broken. */
  private static final long SILENCE_SECONDS = 120;

  record Answer(int session, Reply reply) {}

  private final Process process;
  private final Path log;
  private final BufferedWriter calls;
  private final Map<Integer, CompletableFuture<Reply>> waiting = new ConcurrentHashMap<>();

  private SdkStore(Process process, Path log) {
    this.process = process;
    this.log = log;
    this.calls = process.outputWriter(UTF_8);
  }

  public static SdkStore start(SdkJvm jvm, boolean direct) throws IOException {
    Path log = jvm.log();
    Process process =
        jvm.start(
            List.of("-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-Xmx512m"),
            "io.orrery.chaos.store.SdkProcess",
            Boolean.toString(direct));
    BufferedReader answers = process.inputReader(UTF_8);
    if (!READY.equals(answers.readLine())) {
      process.destroyForcibly();
      throw new IOException("The SDK could not connect; see " + log);
    }
    SdkStore store = new SdkStore(process, log);
    Thread reader = new Thread(() -> store.deliver(answers), "sdk-answers");
    reader.setDaemon(true);
    reader.start();
    return store;
  }

  @Override
  public Reply call(Call call) throws InterruptedException {
    CompletableFuture<Reply> reply = new CompletableFuture<>();
    waiting.put(call.session(), reply);
    try {
      synchronized (calls) {
        calls.append(JSON.writeValueAsString(call)).append('\n').flush();
      }
      return reply.get(SILENCE_SECONDS, SECONDS);
    } catch (IOException | ExecutionException | TimeoutException e) {
      throw new IllegalStateException(
          "The SDK's process did not answer %s (%s); see %s".formatted(call.kind(), e, log), e);
    }
  }

  private void deliver(BufferedReader answers) {
    try {
      for (String line = answers.readLine(); line != null; line = answers.readLine()) {
        Answer answer = JSON.readValue(line, Answer.class);
        CompletableFuture<Reply> reply = waiting.remove(answer.session());
        if (reply != null) {
          reply.complete(answer.reply());
        }
      }
      throw new IOException("it ended");
    } catch (IOException e) {
      waiting.values().forEach(reply -> reply.completeExceptionally(e));
    }
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }
}
