package io.orrery.chaos.history;

import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A saved history, and the format that it was found in. */
public record HistoryFile(History history, Format format) {
  /** The formats, which are told apart by content. */
  public enum Format {
    ORRERY,
    EDN,
    JEPSEN_LOG
  }

  private static final long MAX_BYTES = 512L << 20;
  private static final Pattern JSON = Pattern.compile("\\s*\\{\\s*\"");
  private static final Pattern JSON_ARRAY = Pattern.compile("\\s*\\[\\s*\\{\\s*\"\\w+\":");
  private static final Pattern EDN = Pattern.compile("\\s*[\\[({;#]");

  /** Reads a file in any of the formats. */
  public static HistoryFile read(Path file) throws IOException {
    if (!Files.isRegularFile(file)) {
      throw new BadHistoryException(file + " is not a file");
    }
    if (Files.size(file) > MAX_BYTES) {
      throw new BadHistoryException(file + " is larger than " + (MAX_BYTES >> 20) + " MiB");
    }
    try {
      return parse(Files.readString(file).replaceFirst("^\uFEFF", ""));
    } catch (CharacterCodingException e) {
      throw new BadHistoryException(file + " is not UTF-8 text");
    } catch (BadHistoryException e) {
      throw new BadHistoryException(file + ": " + e.getMessage());
    }
  }

  static HistoryFile parse(String text) {
    if (JSON.matcher(text).lookingAt()) {
      return new HistoryFile(JsonHistory.parse(text), Format.ORRERY);
    }
    if (text.startsWith("```") || text.startsWith("//")) {
      throw new BadHistoryException("line 1 is a code fence or a comment; delete it");
    }
    if (JSON_ARRAY.matcher(text).lookingAt()) {
      throw new BadHistoryException("expected one JSON object a line, not an array of them");
    }
    return EDN.matcher(text).lookingAt()
        ? new HistoryFile(JepsenReader.parseEdn(text), Format.EDN)
        : new HistoryFile(JepsenReader.parseLog(text), Format.JEPSEN_LOG);
  }

  /** Reads one value written in EDN, such as {@code 0}, {@code nil} or {@code "text"}. */
  public static @Nullable Object value(String edn) {
    return JepsenReader.parseValue(edn);
  }
}
