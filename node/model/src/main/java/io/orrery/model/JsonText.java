package io.orrery.model;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import com.google.protobuf.ByteString;

/** Writes a small JSON object, member by member. */
public final class JsonText {
  private final StringBuilder members = new StringBuilder();

  /** Returns the text as a JSON string. */
  public static String quote(String text) {
    StringBuilder quoted = new StringBuilder(text.length() + 2).append('"');
    JsonStringEncoder.getInstance().quoteAsString(text, quoted);
    return quoted.append('"').toString();
  }

  public JsonText text(String name, String value) {
    return json(name, quote(value));
  }

  public JsonText number(String name, long value) {
    return json(name, Long.toString(value));
  }

  /** Adds a value that is JSON already. */
  public JsonText json(String name, String json) {
    members.append(members.isEmpty() ? "" : ",").append(quote(name)).append(':').append(json);
    return this;
  }

  /** Returns a compact, non-empty object with these members added at its end. */
  ByteString appendTo(ByteString object) {
    return object
        .substring(0, object.size() - 1)
        .concat(ByteString.copyFromUtf8("," + members + "}"));
  }

  public ByteString toBytes() {
    return ByteString.copyFromUtf8(toString());
  }

  @Override
  public String toString() {
    return "{" + members + "}";
  }
}
