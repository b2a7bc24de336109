package io.orrery.chaos.history;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.orrery.chaos.check.Linearizability;
import io.orrery.chaos.check.StrictSerializability;
import io.orrery.chaos.check.Verdict;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HistoryFileTest {
  @TempDir Path folder;

  @Test
  void readsItsOwnFormatBackUnchanged() throws IOException {
    Script script = new Script().write(0, "x", 1).in("east").read(1, "x", null);
    script.op(2, Op.CAS, "x", List.of(1L, 2L), Outcome.REFUSED, null);
    History history = script.observe(Op.FINAL_READ, Map.of("x", List.of(1L))).history();
    JsonHistory.write(history, folder.resolve("history"));

    assertThat(HistoryFile.read(folder.resolve("history")).history()).isEqualTo(history);
  }

  @Test
  void exportsRegistersThatKeepTheirKeysAndVerdict() throws IOException {
    Script script = new Script().write(0, "x", 1).op(0, Op.WRITE, "y", 2L, Outcome.UNKNOWN, null);
    script.op(Op.NEMESIS, "kill", "", "west-1", Outcome.OK, null).read(0, "x", null);
    History exported = throughEdn(script);

    assertThat(exported.ops())
        .extracting(Op::describe)
        .containsExactly("write x 1", "write y 2 (unknown)", "read x = nil");
    assertThat(exported.ops()).extracting(Op::process).containsExactly(0L, 0L, 1L);
    assertThat(new Linearizability(null).check(exported).verdict()).isEqualTo(Verdict.INVALID);
  }

  @Test
  void exportsListsAsTransactions() throws IOException {
    History exported = throughEdn(new Script().append(0, "x", 1).read(1, "x", List.of()));

    assertThat(exported.ops()).allMatch(op -> op.is(Op.TRANSACTION));
    assertThat(new StrictSerializability().check(exported).verdict()).isEqualTo(Verdict.INVALID);
  }

  @Test
  void readsALogSavedOnWindowsAmongOtherLines() throws IOException {
    Path file = folder.resolve("log");
    Files.writeString(
        file,
        "\uFEFFINFO  jepsen.core - Running\r\n"
            + "INFO  jepsen.util - 0\t:invoke\t:cas\t[1 2]\r\n"
            + "INFO  jepsen.util - :nemesis :info :start \"Cut off {:n1\r\n"
            + "INFO  jepsen.util - 1   :invoke :read   nil\r\n"
            + "INFO  jepsen.util - 0   :info   :cas    :timed-out\r\n");

    assertThat(HistoryFile.read(file).history().ops())
        .extracting(Op::describe)
        .containsExactly("cas [1, 2] (unknown)", "read (unknown)");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          ''                                          | no operations found
          a shopping list                             | no operations found
          [{:process 0 :type :invoke :f :read}        | not valid EDN
          {:process 0 :type :ok :f :read :value 1}    | event 1: process 0 has no read under way
          {:process 0 :type :maybe :f :read}          | unknown type
          [1 2]                                       | event 1: expected a map
          INFO jepsen.util - 0 :invoke :write [1      | line 1
          INFO jepsen.util - :invoke :write 1         | line 1
          [{"process": 0, "function": "read"}]        | not an array
          {"process": 0, "outcome": "ok"}             | outcome must be one of
          {"process": "n/a", "outcome": "OK"}         | process has the wrong kind of value
          {"process": 0, "function": "read"}          | line 1 is not an operation
          {"process":0,"function":"write","argument":1.0,"outcome":"OK","start":0,"end":1} | whole numbers
          """)
  void namesWhatIsWrong(String text, String message) {
    assertThatThrownBy(() -> HistoryFile.parse(text))
        .isInstanceOf(BadHistoryException.class)
        .hasMessageContaining(message);
  }

  @Test
  void namesAWrongEncoding() throws IOException {
    Path file = Files.writeString(folder.resolve("wide"), "{:process 0}", StandardCharsets.UTF_16);

    assertThatThrownBy(() -> HistoryFile.read(file)).hasMessageContaining("is not UTF-8");
  }

  private History throughEdn(Script script) throws IOException {
    EdnExport.write(script.history(), folder.resolve("history.edn"));
    return HistoryFile.read(folder.resolve("history.edn")).history();
  }
}
