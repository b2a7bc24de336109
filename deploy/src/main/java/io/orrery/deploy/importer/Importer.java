package io.orrery.deploy.importer;

import io.orrery.client.Container;
import io.orrery.deploy.files.FileFormat;
import io.orrery.deploy.files.Progress;
import io.orrery.deploy.items.Member;
import io.orrery.deploy.items.SyntheticKey;
import io.orrery.model.Document;
import io.orrery.model.DocumentParser;
import io.orrery.model.KeyPaths;
import io.orrery.model.OrreryException;
import io.orrery.model.PartitionKeys;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/**
 * Goes through a file's items twice. The first pass holds each to the server's own rules, so that a
 * bad file changes nothing; the second writes.
 */
public final class Importer {
  private final Destination destination;
  private final ImportOptions options;
  private final PrintWriter log;
  private final DocumentParser documents;
  private final List<SyntheticKey> synthetic = new ArrayList<>();

  /** The joined fields that no row so far has had. */
  private final Set<String> unseenPaths = new LinkedHashSet<>();

  public Importer(Destination destination, ImportOptions options, PrintWriter log) {
    this.destination = destination;
    this.options = options;
    this.log = log;
    this.documents = new DocumentParser(destination.keyPaths());
    if (!options.idPaths().isEmpty()) {
      synthetic.add(new SyntheticKey("id", options.idPaths(), options.separator()));
    }
    if (!options.joinedPaths().isEmpty()) {
      synthetic.add(
          SyntheticKey.at(destination.keyPaths(), options.joinedPaths(), options.separator()));
    }
    synthetic.forEach(key -> unseenPaths.addAll(key.paths()));
  }

  /** {@code scratch} is an empty folder to work in. */
  public ImportSummary run(Path file, Path scratch) throws IOException {
    long started = System.nanoTime();
    try (LastRows lastRows = new LastRows(scratch.resolve("ids"))) {
      RowSource rows;
      Findings findings;
      try {
        InputFile input = InputFile.of(file, options.encoding(), scratch);
        rows = rowsOf(file, input);
        findings = check(input, rows, lastRows);
      } catch (ImportException e) {
        throw new ImportException(file + ": " + e.getMessage() + " Nothing was imported.");
      }
      Container container = destination.open();
      Upserts upserts = new Upserts(container);
      try {
        write(rows, findings, lastRows, upserts);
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
          upserts.requestUnits(),
          rows.notes(),
          Math.round((System.nanoTime() - started) / 1e6) / 1e3);
    }
  }

  private RowSource rowsOf(Path name, InputFile input) throws IOException {
    FileFormat format =
        options.format() != null
            ? options.format()
            : FileFormat.byName(name).orElse(input.formatByContent());
    boolean derivesIds = options.idPaths().isEmpty();
    if (format.isTable()) {
      if (options.array() != null) {
        throw new ImportException("--array is for JSON, and this is read as CSV; see --format.");
      }
      return new CsvRows(input, options.csv(), derivesIds, new Progress(log, "Surveyed"));
    }
    if (!options.csv().equals(ImportOptions.Csv.UNSTATED)) {
      throw new ImportException("An option is for CSV, and this is read as JSON; see --format.");
    }
    return JsonRows.in(input, options.array(), derivesIds);
  }

  private Findings check(InputFile input, RowSource rows, LastRows lastRows) throws IOException {
    Findings findings = new Findings();
    Progress progress = new Progress(log, "Checked");
    rows.forEach(
        row -> {
          Document document = parse(complete(row));
          findings.count(row, document);
          if (findings.rows == 1) {
            findings.keyCaseDiffers = hasKeyInAnotherCase(row);
          }
          LastRows.Place earlier = lastRows.find(document);
          if (earlier != null && findings.superseded++ == 0) {
            findings.firstCollision = describeCollision(earlier, row, document);
          }
          lastRows.put(document, row);
          progress.update(findings.rows, input.fractionRead());
        });
    judge(findings, rows.isList());
    progress.finish(findings.rows);
    return findings;
  }

  private boolean hasKeyInAnotherCase(Row row) {
    String key = KeyPaths.names(destination.keyPaths().get(0)).get(0);
    return Member.allOf(row.json()).stream()
        .anyMatch(member -> member.name().equalsIgnoreCase(key) && !member.name().equals(key));
  }

  private void judge(Findings findings, boolean isList) throws ImportException {
    if (findings.rows == 0 && !isList) {
      throw new ImportException("The file is empty.");
    }
    if (findings.rows == 1 && findings.derivedIds == 1 && !isList) {
      throw new ImportException(
          "The file is a single object without an id. If the items are in an array inside it,"
              + " name that with --array.");
    }
    if (findings.rows > 0
        && findings.withoutKey == findings.rows
        && (!destination.exists() || findings.keyCaseDiffers)) {
      throw new ImportException(
          "No item has a value at the partition key "
              + String.join(",", destination.keyPaths())
              + "; check its spelling and case.");
    }
    if (findings.rows > 0 && !unseenPaths.isEmpty()) {
      throw new ImportException(
          "No item has a value at "
              + unseenPaths.iterator().next()
              + "; check its spelling and case.");
    }
    if (findings.superseded > 0 && !options.keepLast()) {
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

  private void write(RowSource rows, Findings findings, LastRows lastRows, Upserts upserts)
      throws IOException {
    Progress progress = new Progress(log, "Wrote");
    long expected = findings.rows - findings.superseded;
    try {
      rows.forEach(
          read -> {
            Row row = complete(read);
            if (findings.superseded == 0 || isLast(row, lastRows)) {
              upserts.add(row);
            }
            progress.update(upserts.written(), (double) upserts.written() / expected);
          });
    } finally {
      upserts.drain();
    }
    upserts.check();
    if (upserts.written() != expected) {
      throw new ImportException("The file changed while it was being imported.");
    }
    progress.finish(upserts.written());
  }

  private boolean isLast(Row row, LastRows lastRows) throws IOException {
    LastRows.Place last = lastRows.find(parse(row));
    return last == null || last.number() == row.number();
  }

  /** Adds the id and the key that are made of other fields. */
  private Row complete(Row read) throws ImportException {
    Row row = read;
    for (SyntheticKey key : synthetic) {
      List<Member> members = Member.allOf(row.json());
      if (!unseenPaths.isEmpty()) {
        key.pathsIn(members).forEach(unseenPaths::remove);
      }
      try {
        if (key.property().equals("id") && key.pathsIn(members).isEmpty()) {
          throw ImportException.at(row.line(), "The item has no value for --id to take.");
        }
        row = row.with(key.addTo(members));
      } catch (OrreryException e) {
        throw ImportException.at(row.line(), e.getMessage());
      }
    }
    return row;
  }

  private Document parse(Row row) throws ImportException {
    try {
      return documents.parse(row.json());
    } catch (OrreryException e) {
      throw ImportException.at(row.line(), e.getMessage());
    }
  }
}
