package io.orrery.deploy.files;

import com.google.common.base.Ascii;
import com.google.common.io.Files;
import java.nio.file.Path;
import java.util.Optional;

/** How a file holds items. */
public enum FileFormat {
  JSON,
  JSONL,
  CSV,
  /** CSV that is written with tabs. */
  TSV;

  public boolean isTable() {
    return this == CSV || this == TSV;
  }

  /** Goes by the extension, or by the one before {@code .gz}. */
  public static Optional<FileFormat> byName(Path file) {
    String name = Ascii.toLowerCase(file.toString()).replaceFirst("\\.gz$", "");
    return switch (Files.getFileExtension(name)) {
      case "json", "geojson" -> Optional.of(JSON);
      case "jsonl", "ndjson" -> Optional.of(JSONL);
      case "csv" -> Optional.of(CSV);
      case "tsv", "tab" -> Optional.of(TSV);
      default -> Optional.empty();
    };
  }

  @Override
  public String toString() {
    return Ascii.toLowerCase(name());
  }
}
