package io.orrery.model;

import com.google.common.hash.Hashing;
import com.google.protobuf.ByteString;
import com.google.protobuf.CodedInputStream;
import com.google.protobuf.CodedOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/**
 * The framing of a stream of HybridRows: a segment's header, and then each row after its length and
 * checksum. The headers are HybridRows themselves, of fixed size.
 */
final class RecordIo {
  /** The first byte of every HybridRow, which no JSON text can begin with. */
  static final byte VERSION = (byte) 0x81;

  private static final int SEGMENT_SCHEMA = 2_147_473_648;
  private static final int RECORD_SCHEMA = 2_147_473_649;

  /** The version, the schema, a bit that says that the length is there, and the length. */
  private static final int BARE_SEGMENT_BYTES = 10;

  private RecordIo() {}

  /** Stops after {@code limit} rows. */
  static List<ByteString> read(ByteString stream, int limit) throws IOException {
    CodedInputStream in = stream.newCodedInput();
    expect(in, SEGMENT_SCHEMA);
    in.readRawByte();
    in.skipRawBytes(in.readRawLittleEndian32() - BARE_SEGMENT_BYTES);
    List<ByteString> rows = new ArrayList<>();
    while (!in.isAtEnd() && rows.size() < limit) {
      expect(in, RECORD_SCHEMA);
      int length = in.readRawLittleEndian32();
      int checksum = in.readRawLittleEndian32();
      int start = in.getTotalBytesRead();
      in.skipRawBytes(length);
      ByteString row = stream.substring(start, start + length);
      if (checksum(row) != checksum) {
        throw new IOException("A row's checksum is wrong.");
      }
      rows.add(row);
    }
    return rows;
  }

  static ByteString write(List<ByteString> rows) throws IOException {
    ByteString.Output stream = ByteString.newOutput();
    CodedOutputStream out = CodedOutputStream.newInstance(stream);
    begin(out, SEGMENT_SCHEMA);
    out.writeRawByte(1);
    out.writeFixed32NoTag(BARE_SEGMENT_BYTES);
    for (ByteString row : rows) {
      begin(out, RECORD_SCHEMA);
      out.writeFixed32NoTag(row.size());
      out.writeFixed32NoTag(checksum(row));
      out.writeRawBytes(row);
    }
    out.flush();
    return stream.toByteString();
  }

  static void expect(CodedInputStream row, int schema) throws IOException {
    if (row.readRawByte() != VERSION || row.readRawLittleEndian32() != schema) {
      throw new IOException("A row is not of version 1 and schema " + schema + ".");
    }
  }

  static void begin(CodedOutputStream row, int schema) throws IOException {
    row.writeRawByte(VERSION);
    row.writeFixed32NoTag(schema);
  }

  private static int checksum(ByteString row) {
    return Hashing.crc32().hashBytes(row.asReadOnlyByteBuffer()).asInt();
  }
}
