package io.orrery.deploy.importer;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import java.io.IOException;

/** The import cannot go on, for a reason that the message gives in the user's terms. */
final class ImportException extends IOException {
  private static final long serialVersionUID = 1L;
  private static final int QUOTED_CHARS = 60;

  ImportException(String message) {
    super(message);
  }

  static ImportException at(long line, String problem) {
    return new ImportException("line " + line + ": " + problem);
  }

  /** Text from the file, fit for a terminal. */
  static String quote(String text) {
    return "'" + CharMatcher.javaIsoControl().replaceFrom(shorten(text), ' ') + "'";
  }

  static String shorten(String text) {
    return Ascii.truncate(text, QUOTED_CHARS, "...");
  }
}
