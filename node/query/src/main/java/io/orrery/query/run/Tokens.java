package io.orrery.query.run;

import static io.orrery.model.OrreryException.badRequest;
import static io.orrery.query.value.Atom.UNDEFINED;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.ByteString;
import io.orrery.model.OrreryException;
import io.orrery.query.value.JsonArray;
import io.orrery.query.value.JsonReader;
import io.orrery.query.value.JsonWriter;
import io.orrery.query.value.Num;
import io.orrery.query.value.Text;
import io.orrery.query.value.Value;
import java.util.Base64;

/** Continuations. They are JSON, in Base64 once they leave the server, and come back untrusted. */
final class Tokens {
  private static final Value VERSION = Num.of(1);

  private Tokens() {}

  /** The kind keeps one sort of query from reading another's state. */
  static String encode(String kind, Value state) {
    byte[] json = JsonWriter.bytes(JsonArray.of(VERSION, new Text(kind), state)).toByteArray();
    return Base64.getUrlEncoder().withoutPadding().encodeToString(json);
  }

  /** Undefined for an empty token. */
  static Value decode(String kind, String token) {
    if (token.isEmpty()) {
      return UNDEFINED;
    }
    Value json = JsonReader.parse(new String(fromBase64(token), UTF_8));
    if (!json.at(0).equals(VERSION)
        || !json.at(1).equals(new Text(kind))
        || !json.at(2).isDefined()) {
      throw invalid();
    }
    return json.at(2);
  }

  /** The form that passes between a partition and the merger. */
  static String inner(Value state) {
    return state.isDefined() ? JsonWriter.text(state) : "";
  }

  static Value ofInner(String continuation) {
    return continuation.isEmpty() ? UNDEFINED : JsonReader.parse(continuation);
  }

  static Value ofBytes(ByteString bytes) {
    return new Text(Base64.getUrlEncoder().withoutPadding().encodeToString(bytes.toByteArray()));
  }

  static ByteString bytes(Value value) {
    return ByteString.copyFrom(fromBase64(text(value)));
  }

  static String text(Value value) {
    if (value instanceof Text text) {
      return text.value();
    }
    throw invalid();
  }

  static long count(Value value) {
    if (value instanceof Num number && number.isInteger() && number.whole() >= 0) {
      return number.whole();
    }
    throw invalid();
  }

  static OrreryException invalid() {
    return badRequest("The continuation token is not valid for this query.");
  }

  private static byte[] fromBase64(String text) {
    try {
      return Base64.getUrlDecoder().decode(text);
    } catch (IllegalArgumentException e) {
      throw invalid();
    }
  }
}
