package io.orrery.proto;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.Parser;
import com.google.protobuf.UnsafeByteOperations;

/** Parsing without copying. */
public final class Messages {
  private Messages() {}

  /** Parses an array that nothing will change again: the message's byte fields share it. */
  public static <M> M parseSharing(Parser<M> parser, byte[] bytes)
      throws InvalidProtocolBufferException {
    CodedInputStream input = UnsafeByteOperations.unsafeWrap(bytes).newCodedInput();
    input.enableAliasing(true);
    return parser.parseFrom(input);
  }
}
