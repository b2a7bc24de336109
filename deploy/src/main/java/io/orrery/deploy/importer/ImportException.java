package io.orrery.deploy.importer;

import java.io.IOException;

/** The import cannot go on, for a reason that the message gives in the user's terms. */
final class ImportException extends IOException {
  private static final long serialVersionUID = 1L;

  ImportException(String message) {
    super(message);
  }

  static ImportException at(long line, String problem) {
    return new ImportException("line " + line + ": " + problem);
  }
}
