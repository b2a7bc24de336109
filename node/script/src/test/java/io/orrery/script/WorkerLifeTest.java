package io.orrery.script;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.awaitility.Awaitility.await;

import com.google.protobuf.ByteString;
import io.orrery.model.OrreryException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The time limit, and the start and end of the child process. */
@Tag("extended")
class WorkerLifeTest {
  private static final Duration SOON = Duration.ofSeconds(30);

  private final Sandbox sandbox = new Sandbox(Duration.ofSeconds(3), Duration.ofSeconds(2));

  @AfterEach
  void stop() {
    sandbox.close();
    await().atMost(SOON).until(() -> workers().isEmpty());
  }

  private static List<ProcessHandle> workers() {
    return ProcessHandle.current().children().filter(ProcessHandle::isAlive).toList();
  }

  private String evaluate(String source) {
    try (Run run = sandbox.open(null)) {
      return run.function(source, List.of());
    }
  }

  private OrreryException failureOf(String source) {
    return catchThrowableOfType(OrreryException.class, () -> evaluate(source));
  }

  @Test
  void theWorkerStartsOnFirstUseAndEndsWhenIdle() {
    sandbox.open(null).close();
    assertThat(workers()).isEmpty();
    assertThat(evaluate("() => 1")).isEqualTo("1");
    assertThat(workers()).hasSize(1);
    await().atMost(SOON).until(() -> workers().isEmpty());
    assertThat(evaluate("() => 2")).isEqualTo("2");
  }

  @Test
  void endlessScriptsAreStoppedWhileOthersRunInTheSameWorker() {
    evaluate("() => 1");
    List<ProcessHandle> worker = workers();
    var threads = Executors.newCachedThreadPool();
    List<CompletableFuture<OrreryException>> endless =
        Stream.of(
                "() => { for (;;) try { for (;;); } finally { continue; } }",
                "async () => { for (;;) await 1; }",
                "() => /^(a+)+\\1$/.test('a'.repeat(99) + '!')")
            .map(source -> CompletableFuture.supplyAsync(() -> failureOf(source), threads))
            .toList();
    threads.shutdown();

    // Long enough for the node to lose patience, had a script not stopped.
    await()
        .during(Duration.ofSeconds(8))
        .atMost(SOON)
        .failFast(() -> !workers().equals(worker))
        .until(() -> evaluate("() => 1").equals("1"));

    assertThat(endless).extracting(run -> run.join().status()).containsOnly(408);
  }

  @Test
  void aScriptThatCannotBeInterruptedCostsTheWorker() {
    try (Run keepsItBusy = sandbox.open(null)) {
      keepsItBusy.function("() => 1", List.of());
      List<ProcessHandle> worker = workers();
      assertThat(failureOf("() => BigInt('7'.repeat(2e7)) > 0").status()).isEqualTo(408);
      await().atMost(SOON).until(() -> !worker.get(0).isAlive());
    }
    assertThat(evaluate("() => 1")).isEqualTo("1");
  }

  @Test
  void aRunThatLosesItsWorkerMayBeRunAgain() {
    try (Run run = sandbox.open(null)) {
      run.function("() => 1", List.of());
      workers().forEach(ProcessHandle::destroyForcibly);
      OrreryException lost =
          catchThrowableOfType(OrreryException.class, () -> run.function("() => 1", List.of()));
      assertThat(lost.status()).isEqualTo(503);
    }
    assertThat(evaluate("() => 1")).isEqualTo("1");
  }

  @Test
  void operationsAreDeclinedInTimeForAScriptToFinish() {
    String source =
        """
        function read() {
          if (!__.readDocuments(__.getSelfLink(), read)) __.response.setBody('later');
        }""";
    try (Run run = sandbox.open(new MapStore().scope())) {
      assertThat(run.procedure(source, ByteString.EMPTY).toStringUtf8()).isEqualTo("\"later\"");
    }
  }
}
