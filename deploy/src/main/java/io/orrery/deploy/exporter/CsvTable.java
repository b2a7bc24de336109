package io.orrery.deploy.exporter;

import com.fasterxml.jackson.dataformat.csv.CsvFactory;
import com.fasterxml.jackson.dataformat.csv.CsvGenerator;
import com.fasterxml.jackson.dataformat.csv.CsvSchema;
import com.google.protobuf.ByteString;
import com.google.protobuf.BytesValue;
import io.orrery.deploy.files.Progress;
import io.orrery.deploy.items.Member;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Rows as CSV. The header depends on all of them, so they wait in a file until the last. */
final class CsvTable implements Closeable {
  /** As many as a spreadsheet has. */
  private static final int MAX_COLUMNS = 16_384;

  private static final CsvFactory CSV =
      CsvFactory.builder().enable(CsvGenerator.Feature.ALWAYS_QUOTE_STRINGS).build();

  private final Path spoolFile;
  private final OutputStream spool;
  private final Map<String, TableColumn> columns = new LinkedHashMap<>();
  private long rows;

  CsvTable(Path spoolFile) throws IOException {
    this.spoolFile = spoolFile;
    this.spool = new BufferedOutputStream(Files.newOutputStream(spoolFile));
  }

  void add(ByteString row) throws IOException {
    for (Member member : members(row)) {
      columns.computeIfAbsent(member.name(), TableColumn::new).survey(member);
    }
    if (columns.size() > MAX_COLUMNS) {
      throw new IOException(
          "The items have more than "
              + MAX_COLUMNS
              + " different properties; export them as JSON.");
    }
    BytesValue.of(row).writeDelimitedTo(spool);
    rows++;
  }

  void write(Writer out, char delimiter, Progress progress) throws IOException {
    spool.close();
    if (columns.isEmpty()) {
      columns.put("id", new TableColumn("id"));
    }
    CsvGenerator csv = CSV.createGenerator(out);
    csv.setSchema(CsvSchema.emptySchema().withColumnSeparator(delimiter).withLineSeparator("\r\n"));
    csv.writeStartArray();
    for (TableColumn column : columns.values()) {
      csv.writeString(column.heading().cell());
    }
    csv.writeEndArray();
    try (InputStream saved = new BufferedInputStream(Files.newInputStream(spoolFile))) {
      for (long row = 0; row < rows; row++) {
        Map<String, Member> values = new HashMap<>();
        members(BytesValue.parseDelimitedFrom(saved).getValue())
            .forEach(member -> values.put(member.name(), member));
        csv.writeStartArray();
        for (Map.Entry<String, TableColumn> column : columns.entrySet()) {
          column.getValue().write(values.get(column.getKey()), csv);
        }
        csv.writeEndArray();
        progress.update(row, (double) row / rows);
      }
    }
    csv.flush();
  }

  @Override
  public void close() throws IOException {
    spool.close();
  }

  /** A query's row need not be an object. */
  private static List<Member> members(ByteString row) {
    return Member.allOf(
        row.byteAt(0) == '{'
            ? row
            : Member.object(ByteString.copyFromUtf8(",\"value\":").concat(row)));
  }
}
