package io.orrery.script;

import io.orrery.model.PercentEncoding;

/** The start of what a run has logged. */
final class ScriptLog {
  /** Half of what Node.js allows for all of a response's headers. */
  static final int MAX_ENCODED_CHARS = 8000;

  private final StringBuilder text = new StringBuilder();
  private int encodedChars;

  void append(String more) {
    for (int at = 0; at < more.length() && encodedChars < MAX_ENCODED_CHARS; ) {
      String character = Character.toString(more.codePointAt(at));
      at += character.length();
      encodedChars += PercentEncoding.encode(character).length();
      if (encodedChars <= MAX_ENCODED_CHARS) {
        text.append(character);
      }
    }
  }

  @Override
  public String toString() {
    return text.toString();
  }
}
