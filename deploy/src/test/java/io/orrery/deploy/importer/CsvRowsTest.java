package io.orrery.deploy.importer;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.orrery.deploy.files.CellType;
import io.orrery.deploy.files.Progress;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.Writer;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class CsvRowsTest {
  private static final String CLEAN =
      "id,city,zip,km,open\n7,Zürich,02134,1234.50,true\n08,Oslo,90210,,FALSE\n";
  private static final List<String> ITEMS =
      List.of(
          "{'id':'7','city':'Zürich','zip':'02134','km':1234.50,'open':true}",
          "{'id':'08','city':'Oslo','zip':'90210','open':false}");

  @TempDir Path folder;
  private ImportOptions.Csv stated = ImportOptions.Csv.UNSTATED;
  private Charset encoding;
  private List<String> notes;

  private List<String> read(String text) throws IOException {
    return read(text.getBytes(UTF_8));
  }

  private List<String> read(byte[] bytes) throws IOException {
    InputFile file = InputFile.of(Files.write(folder.resolve("in"), bytes), encoding, folder);
    CsvRows source =
        new CsvRows(file, stated, true, new Progress(new PrintWriter(Writer.nullWriter()), ""));
    notes = source.notes();
    List<String> rows = new ArrayList<>();
    source.forEach(row -> rows.add(row.json().toStringUtf8().replace('"', '\'')));
    return rows;
  }

  static Stream<String> savings() {
    return Stream.of(
        CLEAN,
        "\uFEFF" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace('\n', '\r').strip(),
        CLEAN.replace(',', ';'),
        CLEAN.replace(',', '\t'),
        CLEAN.replace(',', '|'),
        CLEAN.replace(",", " , "),
        CLEAN.replace("\n", ",\n\n,,,,,\n   \n"),
        CLEAN.replaceAll("[^,\n]+", "\"$0\""),
        CLEAN.replace("id", "ID"),
        "Towns of Europe,,,,\n,,,,\n" + CLEAN,
        "# Exported: Monday, 4 May\nSource,survey\n" + CLEAN,
        "sep=;\n" + CLEAN.replace(',', ';'));
  }

  @ParameterizedTest
  @MethodSource("savings")
  void givesTheSameItemsHoweverItIsSaved(String text) throws IOException {
    assertThat(read(text)).isEqualTo(ITEMS);
  }

  @Test
  void readsOtherEncodingsWhenMarkedOrNamed() throws IOException {
    assertThat(read(("\uFEFF" + CLEAN.replace(',', '\t')).getBytes(UTF_16LE))).isEqualTo(ITEMS);
    assertThatThrownBy(() -> read(CLEAN.getBytes(ISO_8859_1)))
        .hasMessageContainingAll("line 2", "--encoding");
    encoding = ISO_8859_1;
    assertThat(read(CLEAN.getBytes(ISO_8859_1))).isEqualTo(ITEMS);
  }

  @Test
  void readsGzipAndNoticesOneThatIsCutShort() throws IOException {
    ByteArrayOutputStream packed = new ByteArrayOutputStream();
    try (GZIPOutputStream gzip = new GZIPOutputStream(packed)) {
      gzip.write(CLEAN.getBytes(UTF_8));
    }

    assertThat(read(packed.toByteArray())).isEqualTo(ITEMS);
    assertThatThrownBy(() -> read(Arrays.copyOf(packed.toByteArray(), packed.size() - 12)))
        .hasMessageContaining("cut short");
  }

  @Test
  void saysWhyAColumnOfNumbersIsText() throws IOException {
    assertThat(read("id,card,m\na,1,5\nb,4111111111111111,n/a\n"))
        .containsExactly(
            "{'id':'a','card':'1','m':'5'}", "{'id':'b','card':'4111111111111111','m':'n/a'}");
    assertThat(notes)
        .satisfiesExactly(
            card -> assertThat(card).contains("'card'", "line 3", "digits"),
            metres -> assertThat(metres).contains("line 3 has 'n/a'", "m=any"));
  }

  @Test
  void takesATypographicMinusButNotAUnit() throws IOException {
    assertThat(read("id,c,h\na,−4.5,3357 m\n")).containsExactly("{'id':'a','c':-4.5,'h':'3357 m'}");
    assertThat(notes).singleElement().asString().contains("line 2 has '3357 m'");
  }

  @Test
  void doesAsItIsTold() throws IOException {
    stated = new ImportOptions.Csv(';', 2L, ',', Map.of("n", CellType.ANY, "t", CellType.TEXT));

    assertThat(read("a;b;c;d\nid;km;n;t\nx;1.234,50;n/a;1\nTotal;-1 000;2,5\n"))
        .containsExactly(
            "{'id':'x','km':1234.50,'n':'n/a','t':'1'}", "{'id':'Total','km':-1000,'n':2.5}");
  }

  static Stream<Arguments> doubts() {
    return Stream.of(
        Arguments.of("line 2: '12,5' in the column 'km' depends", "id;km\na;12,5\nb;3\n"),
        Arguments.of("line 3: '1.234' in the column 'km' depends", "id;km\na;12\nb;1.234\n"),
        Arguments.of("line 5: Cells in this row: 3", "id,t\na,\"x\r\ny\"\n\nb,c,d\ne,f\n"),
        Arguments.of("line 3: Cells in this row: 1", "id,t\na,b\nSource: survey\n"),
        Arguments.of("line 3: Cell 2 opens a quote", "id,t\na,b\nc,\"d\ne,f\n"),
        Arguments.of("line 2: The row is larger", "id,t\nc,\"" + "x\n".repeat(2 << 20)),
        Arguments.of("line 1: This looks like data", "etna,3357\nfuji,3776\n"),
        Arguments.of("line 2: This looks like units", "id,h\n-,m\na,1\nb,2\n"),
        Arguments.of("line 4: This looks like a row of totals", "id,h\na,1\nb,2\nTotal,3\n"),
        Arguments.of("line 3: This repeats the header", "id,h\na,1\nid,h\nb,2\n"),
        Arguments.of("line 1: Two columns are named 'h'", "id,h,h\na,1,2\n"),
        Arguments.of("line 2: 'x' in the column 'h' is not a number", "id,h:number\na,x\n"),
        Arguments.of("Either ',' or ';'", "a,b;c\nd,e;f\n"),
        Arguments.of("This is a workbook", "PK\3\4"),
        Arguments.of("The file is empty", "\n,,\n"));
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("doubts")
  void stopsRatherThanGuess(String message, String text) {
    assertThatThrownBy(() -> read(text)).hasMessageStartingWith(message);
  }
}
