package io.orrery.bench;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.bson.BsonBinaryReader;
import org.bson.BsonBinaryWriter;
import org.bson.BsonType;
import org.bson.RawBsonDocument;
import org.bson.io.BasicOutputBuffer;

/**
 * Converts the benchmark's flat documents, whose {@code id} is MongoDB's {@code _id}. The driver's
 * own JSON conversion is far slower, and its cost would count against MongoDB.
 */
final class FlatBson {
  private static final JsonFactory JSON = new JsonFactory();

  /** More than a document grows by in either direction. */
  private static final int SLACK = 64;

  private FlatBson() {}

  static RawBsonDocument fromJson(byte[] json) {
    BasicOutputBuffer bytes = new BasicOutputBuffer(json.length + SLACK);
    try (JsonParser in = JSON.createParser(json);
        BsonBinaryWriter out = new BsonBinaryWriter(bytes)) {
      in.nextToken();
      out.writeStartDocument();
      for (String name; (name = in.nextFieldName()) != null; ) {
        out.writeName(name.equals("id") ? "_id" : name);
        if (in.nextToken().isNumeric()) {
          out.writeInt32(in.getIntValue());
        } else {
          out.writeString(in.getText());
        }
      }
      out.writeEndDocument();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return new RawBsonDocument(bytes.getInternalBuffer(), 0, bytes.getSize());
  }

  /** No text of the benchmark's needs escaping. */
  static byte[] toJson(RawBsonDocument document) {
    StringBuilder json = new StringBuilder(document.getByteBuffer().remaining() + SLACK);
    try (BsonBinaryReader in = new BsonBinaryReader(document.getByteBuffer().asNIO())) {
      in.readStartDocument();
      while (in.readBsonType() != BsonType.END_OF_DOCUMENT) {
        String name = in.readName();
        json.append(json.isEmpty() ? "{\"" : ",\"").append(name.equals("_id") ? "id" : name);
        if (in.getCurrentBsonType() == BsonType.STRING) {
          json.append("\":\"").append(in.readString()).append('"');
        } else {
          json.append("\":").append(in.readInt32());
        }
      }
    }
    return json.append('}').toString().getBytes(US_ASCII);
  }
}
