package io.orrery.query.value;

import static io.orrery.query.value.Atom.FALSE;
import static io.orrery.query.value.Atom.TRUE;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.ByteString;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Finds its way through JSON that is known to be valid and free of white space. */
public final class CompactJson {
  private static final VarHandle WORDS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
  private static final long ONES = 0x0101010101010101L;
  private static final int DIGITS_THAT_FIT = 18;

  private CompactJson() {}

  public static Value read(ByteString json) {
    return read(json.toByteArray(), 0, json.size());
  }

  /** Reads the value at {@code start}. Its {@code end} is zero if that is not known yet. */
  static Value read(byte[] json, int start, int end) {
    return switch (json[start]) {
      case '{' -> new RawObject(json, start, end);
      case '[' -> array(json, start);
      case '"' -> new Text(string(json, start, end == 0 ? endOfString(json, start) : end));
      case 't' -> TRUE;
      case 'f' -> FALSE;
      case 'n' -> Atom.NULL;
      default -> number(json, start, end == 0 ? skip(json, start) : end);
    };
  }

  /**
   * Where the value of the member whose name starts here begins. The position is negated if that is
   * not the name wanted.
   */
  static int valueOf(byte[] json, int start, PropertyName name) {
    int stop = quoteOrBackslash(json, start + 1);
    boolean found;
    if (json[stop] == '"') {
      byte[] wanted = name.utf8;
      found =
          stop - start - 1 == wanted.length
              && Arrays.equals(json, start + 1, stop, wanted, 0, wanted.length);
    } else {
      stop = endOfString(json, start) - 1;
      found = string(json, start, stop + 1).equals(name.text);
    }
    return found ? stop + 2 : -(stop + 2);
  }

  /** Returns the position after the value at {@code start}. */
  static int skip(byte[] json, int start) {
    byte first = json[start];
    if (first == '"') {
      return endOfString(json, start);
    }
    int at = start + 1;
    if (first != '{' && first != '[') {
      while (at < json.length && json[at] != ',' && json[at] != '}' && json[at] != ']') {
        at++;
      }
      return at;
    }
    for (int depth = 1; depth > 0; ) {
      byte next = json[at];
      at = next == '"' ? endOfString(json, at) : at + 1;
      if (next == '{' || next == '[') {
        depth++;
      } else if (next == '}' || next == ']') {
        depth--;
      }
    }
    return at;
  }

  /** Decodes the string between these positions, which include its quotes. */
  static String string(byte[] json, int start, int end) {
    String text = new String(json, start + 1, end - start - 2, UTF_8);
    return text.indexOf('\\') < 0 ? text : unescape(text);
  }

  /** Resolves JSON's escapes, and SQL's for a single quote. They must be well formed. */
  public static String unescape(String escaped) {
    StringBuilder text = new StringBuilder(escaped.length());
    for (int at = 0; at < escaped.length(); ) {
      char next = escaped.charAt(at++);
      if (next == '\\') {
        next = escaped.charAt(at++);
        int control = "bfnrt".indexOf(next);
        if (control >= 0) {
          next = "\b\f\n\r\t".charAt(control);
        } else if (next == 'u') {
          next = (char) Integer.parseInt(escaped, at, at + 4, 16);
          at += 4;
        }
      }
      text.append(next);
    }
    return text.toString();
  }

  private static Value array(byte[] json, int start) {
    List<Value> elements = new ArrayList<>();
    for (int at = start; json[at] != ']' && json[at + 1] != ']'; ) {
      int end = skip(json, at + 1);
      elements.add(read(json, at + 1, end));
      at = end;
    }
    return JsonArray.of(elements);
  }

  private static Value number(byte[] json, int start, int end) {
    long whole = 0;
    for (int at = start; at < end; at++) {
      int digit = json[at] - '0';
      if (digit < 0 || digit > 9 || at - start == DIGITS_THAT_FIT) {
        return Num.parse(new String(json, start, end - start, ISO_8859_1));
      }
      whole = whole * 10 + digit;
    }
    return Num.of(whole);
  }

  private static int endOfString(byte[] json, int start) {
    int at = quoteOrBackslash(json, start + 1);
    while (json[at] != '"') {
      at = quoteOrBackslash(json, at + 2);
    }
    return at + 1;
  }

  /** Most of a scan's time goes here, so it tests eight bytes at once. */
  private static int quoteOrBackslash(byte[] json, int from) {
    int at = from;
    for (; at + Long.BYTES <= json.length; at += Long.BYTES) {
      long word = (long) WORDS.get(json, at);
      long hits = zeroBytes(word ^ (ONES * '"')) | zeroBytes(word ^ (ONES * '\\'));
      if (hits != 0) {
        return at + Long.numberOfTrailingZeros(hits) / Byte.SIZE;
      }
    }
    while (json[at] != '"' && json[at] != '\\') {
      at++;
    }
    return at;
  }

  /** The lowest set bit lies in the first byte that is zero. */
  private static long zeroBytes(long word) {
    return (word - ONES) & ~word & (ONES << 7);
  }
}
