package io.orrery.deploy.chaos;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.orrery.chaos.nemesis.Nemeses;
import io.orrery.chaos.nemesis.Strike;
import io.orrery.chaos.run.Plan;
import io.orrery.chaos.run.TimedSchedule;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ScenarioFileTest {
  private static final String SCENARIO =
      """
      regions: {west: 3, east: 1}
      consistency: Session
      workload: set
      duration: 20s
      faults:
        - {at: 4s, for: 10s, nemesis: kill, target: west-2}
      """;

  @TempDir Path folder;

  @Test
  void readsAFileSavedOnWindows() throws IOException {
    Plan plan = read("\uFEFF" + SCENARIO.replace("\n", "\r\n"));
    Strike.Order kill = new Strike.Order(Nemeses.named("kill"), "west-2", Duration.ofSeconds(10));

    assertThat(plan.topology().nodes()).containsExactly("west-1", "west-2", "west-3", "east-1");
    assertThat(plan.schedule())
        .isEqualTo(
            new TimedSchedule(
                List.of(new TimedSchedule.Cue(Duration.ofSeconds(4), kill)),
                Duration.ofSeconds(20)));
  }

  @Test
  void readsTheExamples() throws IOException {
    try (Stream<Path> files =
        Files.list(Path.of(System.getProperty("orrery.root"), "docs", "scenarios"))) {
      assertThat(files)
          .hasSize(4)
          .allSatisfy(
              file -> assertThat(ScenarioFile.read(file).schedule().nemeses()).isNotEmpty());
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          workload:     | worklaod:   | unknown key 'worklaod'
          west: 3       | west: three | line 1: regions.west has the wrong kind of value
          west: 3       | east: 3     | Duplicate
          west-2        | west-4      | unknown target 'west-4'
          20s           | 20          | expected a duration
          20s           | 12s         | kill would end after
          'at: 4s, '    | ''          | each fault's 'at' must be given
          Session       | `Session`   | line 2: not valid YAML: found character
          'y: S'        | y:\u00A0S    | line 2: not valid YAML: it has a no-break space
          Session       | [           | line
          """)
  void namesAMistake(String right, String wrong, String message) {
    assertThatThrownBy(() -> read(SCENARIO.replace(right, wrong)))
        .hasMessageContaining("scenario.yaml")
        .hasMessageContaining(message);
  }

  private Plan read(String text) throws IOException {
    return ScenarioFile.read(Files.writeString(folder.resolve("scenario.yaml"), text));
  }
}
