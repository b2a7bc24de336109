package io.orrery.deploy.importer;

import io.orrery.client.Container;
import io.orrery.model.Document;
import io.orrery.model.DocumentParser;
import io.orrery.model.OrreryException;
import io.orrery.model.PartitionKeys;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;

/**
 * Reads a file twice. The first pass holds every item to the server's own rules, so that a bad file
 * changes nothing; the second writes.
 */
public final class Importer {
  private final Destination destination;
  private final DocumentParser documents;
  private final boolean keepLast;
  private final PrintWriter log;

  /** With {@code keepLast}, of rows that share an id and a key the last is written. */
  public Importer(Destination destination, boolean keepLast, PrintWriter log) {
    this.destination = destination;
    this.documents = new DocumentParser(destination.keyPaths());
    this.keepLast = keepLast;
    this.log = log;
  }

  /** {@code scratch} is an empty folder to work in. */
  public ImportSummary run(Path file, Path scratch) throws IOException {
    long started = System.nanoTime();
    try (LastRows lastRows = new LastRows(scratch.resolve("ids"))) {
      Path source = rereadable(file, scratch);
      Findings findings;
      try {
        findings = check(source, lastRows);
      } catch (ImportException e) {
        throw new ImportException(file + ": " + e.getMessage() + " Nothing was imported.");
      }
      Container container = destination.open();
      Upserts upserts = new Upserts(container);
      try {
        write(source, findings, lastRows, upserts);
      } catch (ImportException e) {
        throw new ImportException(
            String.format(
                Locale.ROOT,
                "%s: %s %,d items were written; run the import again to finish it.",
                file,
                e.getMessage(),
                upserts.written()));
      }
      return new ImportSummary(
          destination.database(),
          container.id(),
          upserts.written(),
          upserts.created(),
          upserts.replaced(),
          findings.superseded,
          findings.numericIds,
          findings.derivedIds,
          findings.withoutKey,
          Math.round((System.nanoTime() - started) / 1e6) / 1e3);
    }
  }

  /** A pipe can be read only once, so it is saved first. */
  private static Path rereadable(Path file, Path scratch) throws IOException {
    if (Files.isRegularFile(file)) {
      return file;
    }
    if (Files.isDirectory(file)) {
      throw new ImportException(file + " is a folder, not a file.");
    }
    Path copy = scratch.resolve("input");
    try (InputStream pipe = Files.newInputStream(file)) {
      Files.copy(pipe, copy);
    }
    return copy;
  }

  private Findings check(Path source, LastRows lastRows) throws IOException {
    Findings findings = new Findings();
    Progress progress = new Progress(log, "Checked", Files.size(source));
    try (RowReader reader = new RowReader(source)) {
      for (Row row; (row = reader.next()) != null; ) {
        Document document = parse(row);
        findings.count(row, document);
        LastRows.Place earlier = lastRows.find(document);
        if (earlier != null && findings.superseded++ == 0) {
          findings.firstCollision = describeCollision(earlier, row, document);
        }
        lastRows.put(document, row);
        progress.update(findings.rows, reader.bytesRead());
      }
      judge(findings, reader.sawArray());
    }
    progress.finish(findings.rows);
    return findings;
  }

  private void judge(Findings findings, boolean sawArray) throws ImportException {
    if (findings.rows == 0 && !sawArray) {
      throw new ImportException("The file is empty.");
    }
    if (findings.rows == 1 && findings.derivedIds == 1 && !sawArray) {
      throw new ImportException(
          "The file is a single object without an id. If the items are in an array inside it,"
              + " save that array as a file of its own.");
    }
    if (findings.rows > 0 && findings.withoutKey == findings.rows && !destination.exists()) {
      throw new ImportException(
          "No item has a value at the partition key "
              + String.join(",", destination.keyPaths())
              + "; check its spelling and case.");
    }
    if (findings.superseded > 0 && !keepLast) {
      throw new ImportException(
          String.format(
              Locale.ROOT,
              "%s Rows that would overwrite an earlier one: %,d. Give them ids of their own, or"
                  + " pass --keep-last.",
              findings.firstCollision,
              findings.superseded));
    }
  }

  private static String describeCollision(LastRows.Place earlier, Row row, Document document) {
    String pair =
        "line %d: Item %d and item %d (line %d) "
            .formatted(row.line(), row.number(), earlier.number(), earlier.line());
    return row.idSource() == Row.IdSource.CONTENT
        ? pair + "are identical and have no id."
        : pair
            + "both have the id '%s' and the partition key %s."
                .formatted(document.id(), PartitionKeys.toJson(document.key()));
  }

  private void write(Path source, Findings findings, LastRows lastRows, Upserts upserts)
      throws IOException {
    Progress progress = new Progress(log, "Wrote", findings.rows - findings.superseded);
    try (RowReader reader = new RowReader(source)) {
      for (Row row; (row = reader.next()) != null; ) {
        if (findings.superseded == 0 || isLast(row, lastRows)) {
          upserts.add(row);
        }
        progress.update(upserts.written(), upserts.written());
      }
    } finally {
      upserts.drain();
    }
    upserts.check();
    if (upserts.written() != findings.rows - findings.superseded) {
      throw new ImportException("The file changed while it was being imported.");
    }
    progress.finish(upserts.written());
  }

  private boolean isLast(Row row, LastRows lastRows) throws IOException {
    LastRows.Place last = lastRows.find(parse(row));
    return last == null || last.number() == row.number();
  }

  private Document parse(Row row) throws ImportException {
    try {
      return documents.parse(row.json());
    } catch (OrreryException e) {
      throw ImportException.at(row.line(), e.getMessage());
    }
  }
}
