package io.orrery.query.value;

import static io.orrery.model.OrreryException.badRequest;
import static io.orrery.query.value.Atom.TRUE;

import com.google.protobuf.ByteString;
import io.orrery.model.JsonText;
import java.util.Map;

/** Writes values as compact JSON. */
public final class JsonWriter {
  private JsonWriter() {}

  /** An object that is held as JSON is not copied. */
  public static ByteString bytes(Value value) {
    ByteString stored = value instanceof JsonObject object ? object.stored() : null;
    return stored != null ? stored : ByteString.copyFromUtf8(text(value));
  }

  public static String text(Value value) {
    StringBuilder json = new StringBuilder();
    write(value, json);
    return json.toString();
  }

  private static void write(Value value, StringBuilder json) {
    switch (value.type()) {
      case UNDEFINED -> throw new IllegalArgumentException("JSON has no undefined");
      case NULL -> json.append("null");
      case BOOLEAN -> json.append(value == TRUE);
      case NUMBER -> {
        if (!Double.isFinite(((Num) value).value())) {
          throw badRequest("The query's result contains " + value + ", which JSON cannot hold.");
        }
        json.append(value);
      }
      case STRING -> writeString(((Text) value).value(), json);
      case ARRAY -> {
        String separator = "";
        json.append('[');
        for (Value element : value.elements()) {
          write(element, json.append(separator));
          separator = ",";
        }
        json.append(']');
      }
      case OBJECT -> writeObject((JsonObject) value, json);
    }
  }

  private static void writeObject(JsonObject object, StringBuilder json) {
    ByteString stored = object.stored();
    if (stored != null) {
      json.append(stored.toStringUtf8());
      return;
    }
    String separator = "";
    json.append('{');
    for (Map.Entry<String, Value> member : object.members().entrySet()) {
      writeString(member.getKey(), json.append(separator));
      write(member.getValue(), json.append(':'));
      separator = ",";
    }
    json.append('}');
  }

  private static void writeString(String text, StringBuilder json) {
    String quoted = JsonText.quote(text);
    for (int at = 0; at < quoted.length(); ) {
      int point = quoted.codePointAt(at);
      at += Character.charCount(point);
      // Half of a surrogate pair has no UTF-8 form.
      if (point >= Character.MIN_SURROGATE && point <= Character.MAX_SURROGATE) {
        json.append("\\u").append(Integer.toHexString(point));
      } else {
        json.appendCodePoint(point);
      }
    }
  }
}
