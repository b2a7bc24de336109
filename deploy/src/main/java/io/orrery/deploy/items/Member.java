package io.orrery.deploy.items;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.protobuf.ByteString;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * One property of a compact JSON object, as it is written there.
 *
 * @param kind the first token of the value
 * @param whole the name, the colon and the value
 */
public record Member(String name, JsonToken kind, ByteString value, ByteString whole) {
  /** What the server adds to every item. */
  public static final Set<String> SYSTEM = Set.of("_rid", "_self", "_etag", "_attachments", "_ts");

  private static final ObjectMapper JSON = new ObjectMapper();

  public static List<Member> allOf(ByteString object) {
    List<Member> members = new ArrayList<>();
    try (JsonParser parser = JSON.createParser(object.toByteArray())) {
      parser.nextToken();
      for (String name = parser.nextFieldName(); name != null; ) {
        int start = offset(parser);
        JsonToken kind = parser.nextToken();
        int value = offset(parser);
        parser.skipChildren();
        String next = parser.nextFieldName();
        int end = (next == null ? object.size() : offset(parser)) - 1;
        members.add(
            new Member(name, kind, object.substring(value, end), object.substring(start, end)));
        name = next;
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return members;
  }

  /** The properties of an object but those named, each after a comma. */
  public static ByteString allBut(Set<String> leftOut, List<Member> members) {
    List<ByteString> kept = new ArrayList<>();
    for (Member member : members) {
      if (!leftOut.contains(member.name())) {
        kept.add(ByteString.copyFromUtf8(",").concat(member.whole()));
      }
    }
    return ByteString.copyFrom(kept);
  }

  /** A new property, after a comma. Jackson maps the value. */
  public static ByteString of(String name, Object value) {
    return ByteString.copyFromUtf8("," + JSON.valueToTree(name) + ":" + JSON.valueToTree(value));
  }

  /** Makes an object of properties that each come after a comma. */
  public static ByteString object(ByteString members) {
    return ByteString.copyFromUtf8("{")
        .concat(members.isEmpty() ? members : members.substring(1))
        .concat(ByteString.copyFromUtf8("}"));
  }

  /** The characters of a string, and the JSON of anything else. */
  public String text() {
    try {
      return kind == JsonToken.VALUE_STRING
          ? JSON.readValue(value.toByteArray(), String.class)
          : value.toStringUtf8();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static int offset(JsonParser parser) {
    return (int) parser.currentTokenLocation().getByteOffset();
  }
}
