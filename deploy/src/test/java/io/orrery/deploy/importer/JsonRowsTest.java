package io.orrery.deploy.importer;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class JsonRowsTest {
  @TempDir Path folder;

  private List<String> read(String text) throws IOException {
    return read(text, UTF_8);
  }

  private List<String> read(String text, Charset encoding) throws IOException {
    List<String> rows = new ArrayList<>();
    Path file = Files.writeString(folder.resolve("in"), text, encoding);
    JsonRows.in(InputFile.of(file, null, folder), null, true)
        .forEach(row -> rows.add(row.json().toStringUtf8()));
    return rows;
  }

  private static String nested(int levels) {
    return "{\"id\":\"a\",\"v\":" + "[".repeat(levels - 1) + "]".repeat(levels - 1) + "}";
  }

  @Test
  void readsArraysAndLinesAlikeHoweverTheyAreSaved() throws IOException {
    String first = "{\"id\":\"é🌋\"}";
    String second = "{\"id\":\"b\",\"v\":[{}]}";
    List<String> expected = List.of(first, second);

    assertThat(read("[\n  " + first + ",\n  " + second + "\n]")).isEqualTo(expected);
    assertThat(read("\uFEFF" + first + "\r\n\r\n" + second + "\r\n")).isEqualTo(expected);
    assertThat(read("\uFEFF" + first + "\n" + second, UTF_16LE)).isEqualTo(expected);
  }

  @Test
  void takesTheItemsOutOfAzuresPagesButNotOutOfAnItem() throws IOException {
    String page = "{\"_rid\": \"AA==\",\n \"Documents\": [{\"id\":\"%s\"}], \"_count\": 1}\n";
    String item = "{\"Documents\":[{}],\"id\":\"a\"}";

    assertThat(read(page.formatted("a") + page.formatted("b")))
        .containsExactly("{\"id\":\"a\"}", "{\"id\":\"b\"}");
    assertThat(read(item)).containsExactly(item);
  }

  @Test
  void numbersKeepTheirDigits() throws IOException {
    String row =
        "{\"id\":\"a\",\"v\":[1.10,-0,1E+400,12345678901234567890123,0.1234567890123456789012]}";

    assertThat(read(row)).containsExactly(row);
  }

  @Test
  void halfASurrogatePairSurvives() throws IOException {
    String row = read("{\"id\":\"a\",\"v\":\"x\\ud83dy\\ude00\\ud83d\"}").get(0);

    assertThat(new ObjectMapper().readTree(row).get("v").asText())
        .isEqualTo("x\ud83dy\ude00\ud83d");
  }

  @Test
  void aNumericIdBecomesItsDigitsAndAMissingOneFollowsFromTheContent() throws IOException {
    assertThat(read("{\"id\":9007199254740993,\"v\":{\"id\":1}}"))
        .containsExactly("{\"id\":\"9007199254740993\",\"v\":{\"id\":1}}");

    List<String> rows = read("{\"v\":1}\n{\"v\":2}\n{ \"id\": null, \"v\": 1 }");
    assertThat(rows.get(0)).matches("\\{\"v\":1,\"id\":\"[0-9a-f]{32}\"}").isEqualTo(rows.get(2));
    assertThat(rows.get(1)).doesNotContain(rows.get(0).substring(7));
  }

  @Test
  void namesTheLineAndTheCause() {
    assertThatThrownBy(() -> read("{\"id\":\"a\"}\n{\"id\":\"b\",}"))
        .hasMessageStartingWith("line 2: Not valid JSON at column 11")
        .hasMessageContaining("a comma is left over");
    assertThatThrownBy(() -> read("{\"id\":\"a\"\n{\"id\":\"b\"}"))
        .hasMessageContaining("starts on line 1");
    assertThatThrownBy(() -> read("[{\"id\":\"a\"},\n{\"id\":\"b\"}"))
        .hasMessageContaining("end-of-input");
    assertThatThrownBy(() -> read("[{\"id\":\"a\"},\n7]"))
        .hasMessageStartingWith("line 2: An item must be a JSON object");
    assertThatThrownBy(() -> read("{\"id\":\"café au lait\"}", ISO_8859_1))
        .hasMessageContaining("Save the file as UTF-8");
  }

  @Test
  void holdsEachItemToTheLimits() throws IOException {
    assertThat(read("[" + nested(128) + "]")).hasSize(1);
    assertThatThrownBy(() -> read("\n" + nested(129)))
        .hasMessageContainingAll("line 2", "128 levels");
    assertThatThrownBy(() -> read("\n{\"v\":\"" + "x".repeat(3 << 20) + "\"}"))
        .hasMessageContainingAll("line 2", "2 MB");
    assertThatThrownBy(() -> read("{\"v\":[" + "1,".repeat(2 << 20) + "1]}"))
        .hasMessageContainingAll("line 1", "2 MB");
  }
}
