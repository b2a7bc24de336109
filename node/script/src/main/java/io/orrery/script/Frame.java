package io.orrery.script;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.io.ByteArrayDataOutput;
import com.google.common.io.ByteStreams;
import io.orrery.model.OrreryException;
import java.io.DataInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A message between a node and its worker. A lane is one JavaScript context and its thread. */
record Frame(Kind kind, long lane, List<@Nullable String> parts) {
  private static final int MAX_PART_BYTES = 64 << 20;
  private static final List<Kind> KINDS = List.of(Kind.values());

  enum Kind {
    /** To the worker: source. */
    CHECK,
    /** To the worker: source, then what {@code begin} in runtime.js takes. */
    SCRIPT,
    /** To the worker: a number for the function, its source if that is new, and its arguments. */
    FUNCTION,
    /** To the worker: an operation's outcome, as JSON. */
    ANSWER,
    /** To the worker, at any time. */
    CLOSE,
    /** To the node, once. */
    READY,
    /** To the node: the components of {@link Operation}. */
    OPERATION,
    /** To the node: text. */
    LOG,
    /** To the node: JSON, or null. */
    RESULT,
    /** To the node: status, sub-status and message. */
    FAILED,
    /** To the node: the lane's thread is free. */
    ENDED
  }

  static Frame of(Kind kind, long lane, @Nullable String... parts) {
    return new Frame(kind, lane, Arrays.asList(parts));
  }

  static Frame failed(long lane, OrreryException why) {
    return of(
        Kind.FAILED,
        lane,
        Integer.toString(why.status()),
        Integer.toString(why.subStatus()),
        why.getMessage());
  }

  OrreryException failure() {
    return new OrreryException(Integer.parseInt(text(0)), Integer.parseInt(text(1)), text(2));
  }

  String text(int part) {
    return requireNonNull(parts.get(part));
  }

  byte[] toBytes() {
    ByteArrayDataOutput out = ByteStreams.newDataOutput(256);
    out.writeByte(KINDS.indexOf(kind));
    out.writeLong(lane);
    out.writeInt(parts.size());
    for (String part : parts) {
      if (part == null) {
        out.writeInt(-1);
      } else {
        byte[] bytes = part.getBytes(UTF_8);
        out.writeInt(bytes.length);
        out.write(bytes);
      }
    }
    return out.toByteArray();
  }

  static Frame read(DataInputStream in) throws IOException {
    int kind = in.readUnsignedByte();
    if (kind >= KINDS.size()) {
      throw new IOException("no frame starts with " + kind);
    }
    long lane = in.readLong();
    List<@Nullable String> parts = new ArrayList<>();
    for (int left = in.readInt(); left > 0; left--) {
      parts.add(readPart(in));
    }
    return new Frame(KINDS.get(kind), lane, parts);
  }

  private static @Nullable String readPart(DataInputStream in) throws IOException {
    int length = in.readInt();
    if (length < 0) {
      return null;
    }
    if (length > MAX_PART_BYTES) {
      throw new IOException("a frame has a part of " + length + " bytes");
    }
    byte[] bytes = new byte[length];
    in.readFully(bytes);
    return new String(bytes, UTF_8);
  }
}
