package io.orrery.model;

import static io.orrery.model.OrreryException.badRequest;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.google.protobuf.ByteString;
import com.google.protobuf.UnsafeByteOperations;
import io.orrery.proto.api.KeyValue;
import io.orrery.proto.api.PartitionKey;
import java.io.IOException;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Checks one container's items and finds their id and key, building no tree. Thread-safe. */
public final class DocumentParser {
  static final Set<String> SYSTEM_PROPERTIES =
      Set.of("_rid", "_self", "_etag", "_ts", "_attachments", "_lsn");
  private static final String SUBJECT = "The item";

  /** The id, or a property on the way to a key value. */
  private static final class Wanted {
    final int number;
    final Map<String, Wanted> children = new HashMap<>();
    int keyLevel = -1;

    Wanted(int number) {
      this.number = number;
    }
  }

  private final Wanted root = new Wanted(0);
  private final Wanted idProperty = new Wanted(1);
  private final Wanted ttlProperty = new Wanted(2);
  private final PartitionKey undefinedKey;

  public DocumentParser(List<String> keyPaths) {
    root.children.put("id", idProperty);
    root.children.put("ttl", ttlProperty);
    PartitionKey.Builder undefined = PartitionKey.newBuilder();
    int numbers = 3;
    for (String path : keyPaths) {
      Wanted property = root;
      for (String name : KeyPaths.names(path)) {
        Wanted fresh = new Wanted(numbers++);
        property = property.children.computeIfAbsent(name, absent -> fresh);
      }
      property.keyLevel = undefined.getValuesCount();
      undefined.addValues(KeyValue.getDefaultInstance());
    }
    undefinedKey = undefined.build();
  }

  /** Throws a 400, or a 413, that says what is wrong with the item. */
  public Document parse(ByteString json) {
    if (json.size() > Limits.MAX_ITEM_BYTES) {
      throw OrreryException.tooLarge(
          "The item is " + json.size() + " bytes; the limit is 2 MB (2097152 bytes).");
    }
    byte[] bytes = JsonInput.utf8(SUBJECT, json);
    Scan scan = new Scan();
    String id = JsonInput.read(SUBJECT, bytes, JsonToken.START_OBJECT, scan::readItem);
    int length = JsonCompactor.compact(bytes, scan.systemMembers);
    ByteString body =
        length == json.size() ? json : UnsafeByteOperations.unsafeWrap(bytes, 0, length);
    return new Document(id, scan.key.build(), body, scan.ttl);
  }

  private static String readId(JsonParser parser) throws IOException {
    if (parser.currentToken() != JsonToken.VALUE_STRING || parser.getTextLength() == 0) {
      throw badRequest("The item's id must be a string that is not empty.");
    }
    String id = parser.getText();
    JsonInput.checkLength("The item's id", id, Limits.MAX_ID_BYTES);
    if (id.indexOf('/') >= 0 || id.indexOf('\\') >= 0) {
      throw badRequest("The item's id must not contain '/' or '\\'.");
    }
    return id;
  }

  /** What has been found in one item so far. */
  private final class Scan {
    final PartitionKey.Builder key = undefinedKey.toBuilder();
    final BitSet systemMembers = new BitSet();
    private final BitSet seen = new BitSet();
    int ttl;
    private @Nullable String id;

    String readItem(JsonParser parser) throws IOException {
      readMembers(parser, root);
      if (id == null) {
        throw badRequest("The item has no id.");
      }
      return id;
    }

    private void readMembers(JsonParser parser, Wanted object) throws IOException {
      int member = 0;
      for (String name; (name = parser.nextFieldName()) != null; member++) {
        parser.nextToken();
        Wanted property = object.children.get(name);
        if (property != null) {
          readWanted(parser, name, property);
        } else {
          if (object == root && name.startsWith("_") && SYSTEM_PROPERTIES.contains(name)) {
            systemMembers.set(member);
          }
          parser.skipChildren();
        }
      }
    }

    private void readWanted(JsonParser parser, String name, Wanted property) throws IOException {
      // Readers differ on which of two such properties counts, so neither can be trusted.
      if (seen.get(property.number)) {
        throw badRequest("The item has more than one property named '" + name + "'.");
      }
      seen.set(property.number);
      if (property == idProperty) {
        id = readId(parser);
      } else if (property == ttlProperty) {
        ttl =
            parser.currentToken().isNumeric()
                ? TimeToLive.seconds(parser.getDoubleValue())
                : TimeToLive.INVALID;
      }
      if (property.keyLevel >= 0) {
        key.setValues(property.keyLevel, PartitionKeys.readValue(parser));
      } else if (parser.currentToken() == JsonToken.START_OBJECT) {
        readMembers(parser, property);
      } else {
        parser.skipChildren();
      }
    }
  }
}
