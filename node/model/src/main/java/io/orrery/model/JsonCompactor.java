package io.orrery.model;

import java.util.BitSet;

/** Shrinks valid JSON in place, so that strings and numbers stay exactly as they were written. */
final class JsonCompactor {
  private JsonCompactor() {}

  /**
   * Removes an object's white space and some, but not all, of its members.
   *
   * @param dropped the top-level members to remove, counted from zero
   * @return the new length
   */
  static int compact(byte[] json, BitSet dropped) {
    int length = 0;
    int depth = 0;
    int member = 0;
    int memberStart = 1;
    for (int at = 0; at < json.length; ) {
      byte next = json[at];
      if (next == '"') {
        int size = endOfString(json, at) - at;
        if (length != at) {
          System.arraycopy(json, at, json, length, size);
        }
        length += size;
        at += size;
        continue;
      }
      at++;
      if (next <= ' ') {
        continue;
      }
      json[length++] = next;
      if (depth == 1 && (next == ',' || next == '}')) {
        if (dropped.get(member++)) {
          length = memberStart;
        }
        memberStart = length;
      }
      if (next == '{' || next == '[') {
        depth++;
      } else if (next == '}' || next == ']') {
        depth--;
      }
    }
    // If the last member went, it took the closing brace and left a comma here.
    json[length - 1] = '}';
    return length;
  }

  private static int endOfString(byte[] json, int start) {
    for (int at = start + 1; at < json.length; at++) {
      if (json[at] == '"' && !isEscaped(json, at)) {
        return at + 1;
      }
    }
    throw new IllegalArgumentException("Unterminated string");
  }

  private static boolean isEscaped(byte[] json, int quote) {
    int backslashes = 0;
    while (json[quote - 1 - backslashes] == '\\') {
      backslashes++;
    }
    return backslashes % 2 == 1;
  }
}
