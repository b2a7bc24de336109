package io.orrery.deploy.importer;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.ByteString;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Reads one JSON object by the rules of an import, and yields it compact. */
public final class SingleObject {
  private SingleObject() {}

  /** {@code -} is standard input. */
  public static ByteString read(Path file) throws IOException {
    try (InputStream bytes = InputFile.openOnce(file)) {
      return read(bytes);
    } catch (ImportException e) {
      throw new ImportException(file + ": " + e.getMessage());
    }
  }

  public static ByteString parse(String text) throws IOException {
    return read(new ByteArrayInputStream(text.getBytes(UTF_8)));
  }

  private static ByteString read(InputStream bytes) throws IOException {
    List<ByteString> found = new ArrayList<>();
    new JsonRows(() -> RowMaker.JSON.createParser(bytes), null, false)
        .forEach(
            row -> {
              if (!found.isEmpty()) {
                throw ImportException.at(
                    row.line(), "Expected one object; to load many, use import.");
              }
              found.add(row.json());
            });
    if (found.isEmpty()) {
      throw new ImportException("Expected a JSON object, and found none.");
    }
    return found.get(0);
  }
}
