package io.orrery.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What the chaos commands do without a cluster. */
class ChaosCommandTest {
  private static final String READ_OF_ZERO =
      """
      {:process 0 :type :invoke :f :read :value nil}
      {:process 0 :type :ok :f :read :value 0}
      """;

  @TempDir Path folder;

  @Test
  void exitsWithTheVerdict() throws IOException {
    String file = Files.writeString(folder.resolve("h.edn"), READ_OF_ZERO).toString();
    CommandRun unset = CommandRun.of("chaos", "check", file, "--model", "cas-register");
    CommandRun zero =
        CommandRun.of(
            "chaos", "check", file, "--model", "cas-register", "--initial", "0", "--json");

    assertThat(unset.exitCode()).isEqualTo(1);
    assertThat(unset.out()).contains("read = 0", "Verdict: invalid");
    assertThat(zero.exitCode()).isZero();
    assertThat(zero.out()).startsWith("{\"verdict\":\"valid\"");
  }

  @Test
  void aReadOfNilAfterAWriteIsInvalidUnlessTheRegisterStartsSet() throws IOException {
    String events =
        """
        {:process 0 :type :invoke :f :write :value 1}
        {:process 0 :type :ok :f :write :value 1}
        {:process 0 :type :invoke :f :read :value nil}
        {:process 0 :type :ok :f :read :value nil}
        """;
    String file = Files.writeString(folder.resolve("h.edn"), events).toString();

    assertThat(CommandRun.of("chaos", "check", file, "--model=cas-register").exitCode()).isOne();
    assertThat(
            CommandRun.of("chaos", "check", file, "--model=cas-register", "--initial=0").exitCode())
        .isZero();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          chaos check missing.edn --model set        | is not a file
          chaos check FILE                           | either --model or --expect
          chaos check FILE --model mutex             | unknown model 'mutex'
          chaos check FILE --model list-append       | try another model
          chaos check FILE --expect Strong           | needs a run's history.jsonl
          chaos check FILE --model set --report FILE | would overwrite
          chaos run --nemesis kill,flood             | unknown nemesis 'flood'
          chaos run --workload bank                  | unknown workload 'bank'
          chaos run --nemesis wipe --nodes 1         | wipe needs a region of 3 nodes
          chaos run --nemesis bridge --regions a,b   | bridge needs 3 regions
          chaos run --nodes 1,2                      | one for each of the 3 regions
          chaos run --nemesis disconnect             | disconnect needs --compose
          chaos run --compose FILE --nodes 1         | --compose decides the regions
          chaos run --compose FILE --nemesis power-loss | cannot be used with --compose
          chaos run --duration 0s                    | at least 1s
          """)
  void aCommandThatCannotRunNeverSaysInvalid(String line, String message) throws IOException {
    String file = Files.writeString(folder.resolve("h.edn"), READ_OF_ZERO).toString();
    String[] words = line.split(" ");
    Arrays.setAll(words, index -> words[index].equals("FILE") ? file : words[index]);
    CommandRun run = CommandRun.of(words);

    assertThat(run.exitCode()).isEqualTo(2);
    assertThat(run.err()).contains(message).hasLineCount(1);
  }
}
