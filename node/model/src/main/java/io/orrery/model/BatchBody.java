package io.orrery.model;

import static io.orrery.model.OrreryException.badRequest;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.google.common.base.Enums;
import com.google.protobuf.ByteString;
import com.google.protobuf.UnsafeByteOperations;
import io.orrery.proto.api.WriteItem;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** The body of a batch or bulk request in Cosmos DB's REST API. */
public final class BatchBody {
  private static final String SUBJECT = "The batch";

  private BatchBody() {}

  /** Each item's JSON is passed on as it was written. */
  public static List<WriteItem.Builder> parse(ByteString json) {
    if (HybridRowBatch.isFormOf(json)) {
      return HybridRowBatch.parse(json);
    }
    byte[] bytes = JsonInput.utf8(SUBJECT, json);
    return JsonInput.read(
        SUBJECT,
        bytes,
        JsonToken.START_ARRAY,
        parser -> {
          List<WriteItem.Builder> operations = new ArrayList<>();
          // One too many is enough for the engine to refuse.
          while (parser.nextToken() != JsonToken.END_ARRAY) {
            if (operations.size() > Limits.MAX_BATCH_OPERATIONS) {
              parser.skipChildren();
            } else {
              operations.add(operation(parser, bytes));
            }
          }
          return operations;
        });
  }

  private static WriteItem.Builder operation(JsonParser parser, byte[] bytes) throws IOException {
    if (parser.currentToken() != JsonToken.START_OBJECT) {
      throw badRequest("Each operation of a batch must be an object.");
    }
    WriteItem.Builder write = WriteItem.newBuilder();
    String type = "";
    for (String name; (name = parser.nextFieldName()) != null; ) {
      if (parser.nextToken() == JsonToken.VALUE_NULL) {
        continue;
      }
      String text = parser.getValueAsString("");
      switch (name) {
        case "operationType" -> type = text;
        case "id" -> write.setId(text);
        case "ifMatch" -> write.setIfMatch(text);
        case "ifNoneMatch" -> write.setIfNoneMatch(text);
        case "minimalReturnPreference" -> write.setMinimal(parser.getValueAsBoolean());
        case "partitionKey" -> write.setKey(PartitionKeys.fromJson(text));
        case "resourceBody" -> {
          int start = (int) parser.currentTokenLocation().getByteOffset();
          int end = (int) parser.skipChildren().currentLocation().getByteOffset();
          write.setBody(UnsafeByteOperations.unsafeWrap(bytes, start, end - start));
        }
        default -> {}
      }
      parser.skipChildren();
    }
    WriteItem.Kind kind =
        Enums.getIfPresent(WriteItem.Kind.class, type.toUpperCase(Locale.ROOT))
            .or(WriteItem.Kind.UNRECOGNIZED);
    if (kind == WriteItem.Kind.UNRECOGNIZED) {
      throw unknownOperation();
    }
    return write.setKind(kind);
  }

  static OrreryException unknownOperation() {
    return badRequest("An operationType must be Create, Upsert, Replace, Read, Delete or Patch.");
  }
}
