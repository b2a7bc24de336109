package io.orrery.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("extended")
class DemoTest {
  @Test
  void theTourEndsByItselfAndShowsTheLevelsApart() {
    CommandRun run = CommandRun.of("demo");

    assertThat(run.exitCode()).as(run.err()).isZero();
    assertThat(run.out())
        .containsPattern("Strong +[\\d.]+ ms +[\\d.]+ ms +0 +0")
        .containsPattern("Session +[\\d.]+ ms +[\\d.]+ ms +0 +0")
        .containsPattern("Eventual +[\\d.]+ ms +[\\d.]+ ms +[1-9]")
        .contains("All 9 replicas have the same digest");
  }
}
