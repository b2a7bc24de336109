package io.orrery.deploy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import picocli.CommandLine;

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
        .containsExactly("orrery: Unknown command launch (see 'orrery --help')");
  }

  @ParameterizedTest
  @CsvSource({
    "stauts, status",
    "databases, database",
    "comp, completion",
    "item lsit, list",
    "export --database a --contianer b, --container"
  })
  void suggestsWhatWasMeant(String typed, String meant) {
    assertThat(CommandRun.of(typed.split(" ")).err()).contains("did you mean " + meant + "?");
  }

  @Test
  void aGroupOfCommandsListsThem() {
    assertThat(CommandRun.of("item").err()).contains("Expected one of create, list, show, delete");
  }

  @Test
  void everyExampleParses() {
    CommandLine orrery = Orrery.commandLine();
    Pattern word = Pattern.compile("'([^']*)'|\\S+");
    for (String example : Examples.all()) {
      String[] words =
          word.matcher(example)
              .results()
              .skip(1)
              .map(match -> match.group(match.group(1) == null ? 0 : 1))
              .toArray(String[]::new);
      assertThatCode(() -> orrery.parseArgs(words)).as(example).doesNotThrowAnyException();
    }
  }

  @Test
  void helpEndsWithTheCommandsOwnExamples() {
    assertThat(CommandRun.of("item", "show", "--help").out())
        .contains("Examples:\n  orrery item show etna")
        .doesNotContain("orrery item list");
  }

  @Test
  void completionKnowsCommandsAndOptions() {
    assertThat(CommandRun.of("completion").out())
        .contains("complete -F", "_picocli_orrery_item_show", "--header-line");
  }

  @ParameterizedTest
  @ValueSource(strings = {"--kye c2VjcmV0", "--kye=c2VjcmV0"})
  void theValueOfAMisspelledOptionIsNotRepeated(String arguments) {
    CommandRun run = CommandRun.of(arguments.split(" "));

    assertThat(run.err()).contains("--kye").doesNotContain("c2VjcmV0");
  }
}
