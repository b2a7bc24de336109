package io.orrery.api.grpc;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.WireFormat;
import io.grpc.KnownLength;
import io.grpc.MethodDescriptor;
import io.grpc.StatusRuntimeException;
import io.orrery.proto.api.OrreryGrpc;
import io.orrery.proto.api.RequestBatch;
import java.io.IOException;
import java.io.InputStream;

/** Counts a large batch's fields before it is parsed, since two bytes can become an object. */
final class BoundedBatches implements MethodDescriptor.Marshaller<RequestBatch> {
  static final int MAX_FIELDS = 150_000;

  /**
   * Stands for a batch that was not parsed. Of an exception, gRPC would tell the client nothing.
   */
  static final RequestBatch REFUSED = RequestBatch.newBuilder().setDate("refused").build();

  private static final int LEAST_FIELD_BYTES = 2;
  private static final int MAX_DEPTH = 16;

  private final MethodDescriptor.Marshaller<RequestBatch> plain =
      OrreryGrpc.getCallMethod().getRequestMarshaller();

  @Override
  public InputStream stream(RequestBatch batch) {
    return plain.stream(batch);
  }

  @Override
  public RequestBatch parse(InputStream message) {
    try {
      // A compressed message does not tell its size.
      if (message instanceof KnownLength && message.available() <= MAX_FIELDS * LEAST_FIELD_BYTES) {
        return plain.parse(message);
      }
      byte[] bytes = message.readAllBytes();
      if (fields(CodedInputStream.newInstance(bytes), RequestBatch.getDescriptor(), 0)
          > MAX_FIELDS) {
        return REFUSED;
      }
      return RequestBatch.parseFrom(bytes);
    } catch (IOException | StatusRuntimeException malformed) {
      return REFUSED;
    }
  }

  private static int fields(CodedInputStream in, Descriptor type, int depth) throws IOException {
    int count = 0;
    for (int tag; (tag = in.readTag()) != 0; count++) {
      FieldDescriptor field = type.findFieldByNumber(WireFormat.getTagFieldNumber(tag));
      int wireType = WireFormat.getTagWireType(tag);
      if (wireType == WireFormat.WIRETYPE_START_GROUP || depth > MAX_DEPTH) {
        throw new IOException("no request has a group, or nests so deep");
      }
      if (wireType == WireFormat.WIRETYPE_LENGTH_DELIMITED
          && field != null
          && field.getJavaType() == FieldDescriptor.JavaType.MESSAGE) {
        int outer = in.pushLimit(in.readRawVarint32());
        count += fields(in, field.getMessageType(), depth + 1);
        in.popLimit(outer);
      } else {
        in.skipField(tag);
      }
    }
    return count;
  }
}
