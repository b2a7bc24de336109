package io.orrery.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OrreryTest {
  @Test
  void printsItsVersion() {
    CommandRun run = CommandRun.of("--version");

    assertThat(run.exitCode()).isZero();
    assertThat(run.out()).startsWith("orrery ");
  }

  @Test
  void anUnknownCommandIsOneLine() {
    CommandRun run = CommandRun.of("launch");

    assertThat(run.exitCode()).isEqualTo(2);
    assertThat(run.err().lines())
        .containsExactly("orrery: Unexpected argument launch (see 'orrery --help')");
  }

  @ParameterizedTest
  @ValueSource(strings = {"--kye c2VjcmV0", "--kye=c2VjcmV0"})
  void theValueOfAMisspelledOptionIsNotRepeated(String arguments) {
    CommandRun run = CommandRun.of(arguments.split(" "));

    assertThat(run.err()).contains("--kye").doesNotContain("c2VjcmV0");
  }
}
