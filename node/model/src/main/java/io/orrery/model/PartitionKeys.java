package io.orrery.model;

import static io.orrery.model.OrreryException.badRequest;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.orrery.proto.api.KeyValue;
import io.orrery.proto.api.Nothing;
import io.orrery.proto.api.PartitionKey;
import java.io.IOException;
import java.util.StringJoiner;

/** Partition keys as JSON: an array of values, in which <code>{}</code> stands for undefined. */
public final class PartitionKeys {
  private static final String SUBJECT = "The partition key";

  private PartitionKeys() {}

  public static PartitionKey fromJson(String header) {
    return JsonInput.read(
        SUBJECT, header.getBytes(UTF_8), JsonToken.START_ARRAY, PartitionKeys::readValues);
  }

  public static String toJson(PartitionKey key) {
    StringJoiner json = new StringJoiner(",", "[", "]");
    key.getValuesList().forEach(value -> json.add(valueToJson(value)));
    return json.toString();
  }

  static String valueToJson(KeyValue value) {
    return switch (value.getValueCase()) {
      case VALUE_NOT_SET -> "{}";
      case NULL -> "null";
      case BOOLEAN -> Boolean.toString(value.getBoolean());
      case NUMBER -> numberToJson(value.getNumber());
      case TEXT -> JsonText.quote(value.getText());
    };
  }

  /** Consumes the value whose first token is current. */
  static KeyValue readValue(JsonParser parser) throws IOException {
    KeyValue.Builder value = KeyValue.newBuilder();
    JsonToken token = parser.currentToken();
    if (token == JsonToken.VALUE_STRING) {
      value.setText(parser.getText());
      JsonInput.checkLength(SUBJECT, value.getText(), Limits.MAX_KEY_BYTES);
    } else if (token.isNumeric()) {
      value.setNumber(Double.parseDouble(parser.getText()));
      if (Double.isInfinite(value.getNumber())) {
        throw badRequest(SUBJECT + " is too large a number.");
      }
    } else if (token.isBoolean()) {
      value.setBoolean(token == JsonToken.VALUE_TRUE);
    } else if (token == JsonToken.VALUE_NULL) {
      value.setNull(Nothing.getDefaultInstance());
    } else if (token != JsonToken.START_OBJECT || parser.nextToken() != JsonToken.END_OBJECT) {
      throw badRequest(SUBJECT + " must be a string, a number, true, false or null.");
    }
    return value.build();
  }

  private static PartitionKey readValues(JsonParser parser) throws IOException {
    PartitionKey.Builder key = PartitionKey.newBuilder();
    while (parser.nextToken() != JsonToken.END_ARRAY) {
      if (key.getValuesCount() == Limits.MAX_KEY_LEVELS) {
        throw badRequest(SUBJECT + " has more than " + Limits.MAX_KEY_LEVELS + " values.");
      }
      key.addValues(readValue(parser));
    }
    return key.build();
  }

  private static String numberToJson(double number) {
    long whole = (long) number;
    return Double.compare((double) whole, number) == 0
        ? Long.toString(whole)
        : Double.toString(number);
  }
}
