package io.orrery.model;

import static io.orrery.model.OrreryException.badRequest;

import com.google.protobuf.ByteString;
import com.google.protobuf.CodedInputStream;
import com.google.protobuf.CodedOutputStream;
import io.orrery.proto.api.Response;
import io.orrery.proto.api.WriteItem;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;

/**
 * A batch or bulk request and its answer, in the binary form that the .NET SDK uses.
 *
 * <p>A row has a bit for each fixed and variable column that is present, the fixed columns, the
 * variable ones that are present, and then sparse ones, each after its type and its number in the
 * schema. Lengths and numbers are encoded as in Protocol Buffers.
 */
public final class HybridRowBatch {
  private static final int OPERATION_SCHEMA = 2_145_473_648;
  private static final int RESULT_SCHEMA = 2_145_473_649;

  // An operation's columns, numbered from 1.
  private static final int OPERATION_TYPE = 1;
  private static final int PARTITION_KEY = 3;
  private static final int ID = 5;
  private static final int BODY = 7;
  private static final int IF_MATCH = 9;
  private static final int IF_NONE_MATCH = 10;
  private static final int MINIMAL = 12;

  /** A higher number is that of a column outside the schema, whose name follows. */
  private static final int LAST_COLUMN = 12;

  // A result's.
  private static final int STATUS = 1;
  private static final int SUB_STATUS = 2;
  private static final int ETAG = 3;
  private static final int RESULT_BODY = 4;
  private static final int RETRY_AFTER = 5;
  private static final int CHARGE = 6;

  // Types of sparse columns.
  private static final int FALSE = 2;
  private static final int TRUE = 3;
  private static final int INT32 = 7;
  private static final int UINT32 = 11;
  private static final int FLOAT64 = 16;
  private static final int TEXT = 20;
  private static final int BINARY = 21;

  private HybridRowBatch() {}

  public static boolean isFormOf(ByteString body) {
    return !body.isEmpty() && body.byteAt(0) == RecordIo.VERSION;
  }

  static List<WriteItem.Builder> parse(ByteString body) {
    try {
      List<WriteItem.Builder> operations = new ArrayList<>();
      // One too many is enough for the engine to refuse.
      for (ByteString row : RecordIo.read(body, Limits.MAX_BATCH_OPERATIONS + 1)) {
        operations.add(operation(row.newCodedInput()));
      }
      return operations;
    } catch (IOException e) {
      throw badRequest("The batch is not a well-formed stream of HybridRow operations.");
    }
  }

  public static ByteString render(List<Response> results) {
    try {
      List<ByteString> rows = new ArrayList<>();
      for (Response result : results) {
        rows.add(row(result));
      }
      return RecordIo.write(rows);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static WriteItem.Builder operation(CodedInputStream row) throws IOException {
    RecordIo.expect(row, OPERATION_SCHEMA);
    int present = row.readRawByte();
    int type = row.readRawLittleEndian32();
    row.readRawLittleEndian32(); // The type of resource, which is always an item.
    WriteItem.Builder write =
        WriteItem.newBuilder().setKind(kind((present & bit(OPERATION_TYPE)) == 0 ? -1 : type));
    for (int column = PARTITION_KEY; column <= BODY; column++) {
      if ((present & bit(column)) != 0) {
        readVariable(row, column, write);
      }
    }
    while (!row.isAtEnd()) {
      readSparse(row, write);
    }
    return write;
  }

  private static void readVariable(CodedInputStream row, int column, WriteItem.Builder write)
      throws IOException {
    switch (column) {
      case PARTITION_KEY -> write.setKey(PartitionKeys.fromJson(row.readStringRequireUtf8()));
      case ID -> write.setId(row.readStringRequireUtf8());
      case BODY -> write.setBody(row.readBytes());
      case IF_MATCH -> write.setIfMatch(row.readStringRequireUtf8());
      case IF_NONE_MATCH -> write.setIfNoneMatch(row.readStringRequireUtf8());
      default -> row.skipRawBytes(row.readRawVarint32());
    }
  }

  private static void readSparse(CodedInputStream row, WriteItem.Builder write) throws IOException {
    int type = row.readRawByte();
    int column = row.readRawVarint32();
    if (column > LAST_COLUMN) {
      row.skipRawBytes(column - LAST_COLUMN - 1);
    }
    switch (type) {
      case FALSE, TRUE -> write.setMinimal(column == MINIMAL ? type == TRUE : write.getMinimal());
      case INT32, UINT32 -> row.skipRawBytes(Integer.BYTES);
      case TEXT, BINARY -> readVariable(row, column, write);
      default -> throw new IOException("A column has the type " + type + ".");
    }
  }

  private static WriteItem.Kind kind(int code) {
    return switch (code) {
      case 0 -> WriteItem.Kind.CREATE;
      case 1 -> WriteItem.Kind.PATCH;
      case 2 -> WriteItem.Kind.READ;
      case 4 -> WriteItem.Kind.DELETE;
      case 5 -> WriteItem.Kind.REPLACE;
      case 20 -> WriteItem.Kind.UPSERT;
      default -> throw BatchBody.unknownOperation();
    };
  }

  private static ByteString row(Response result) throws IOException {
    // The SDK takes the body of a failure as its message.
    ByteString body = result.getStatus() >= 400 ? result.getMessageBytes() : result.getBody();
    ByteString.Output row = ByteString.newOutput();
    CodedOutputStream out = CodedOutputStream.newInstance(row, 256);
    RecordIo.begin(out, RESULT_SCHEMA);
    out.writeRawByte(
        bit(STATUS)
            | bit(SUB_STATUS)
            | (result.getEtag().isEmpty() ? 0 : bit(ETAG))
            | (body.isEmpty() ? 0 : bit(RESULT_BODY)));
    out.writeFixed32NoTag(result.getStatus());
    out.writeFixed32NoTag(result.getSubStatus());
    if (!result.getEtag().isEmpty()) {
      out.writeStringNoTag(result.getEtag());
    }
    if (!body.isEmpty()) {
      out.writeBytesNoTag(body);
    }
    if (result.getRetryAfterMillis() != 0) {
      out.writeRawByte(UINT32);
      out.writeRawByte(RETRY_AFTER);
      out.writeFixed32NoTag(result.getRetryAfterMillis());
    }
    out.writeRawByte(FLOAT64);
    out.writeRawByte(CHARGE);
    out.writeDoubleNoTag(result.getRequestCharge());
    out.flush();
    return row.toByteString();
  }

  private static int bit(int column) {
    return 1 << (column - 1);
  }
}
