package io.orrery.proto;

import static com.google.common.base.Preconditions.checkArgument;
import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import io.orrery.proto.api.KeyScheme;
import io.orrery.proto.api.KeyValue;
import io.orrery.proto.api.PartitionKey;
import java.io.ByteArrayOutputStream;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;

/**
 * Effective partition keys: where a key falls among a container's partitions. The official SDKs
 * compute them too, so every bit is fixed. They sort as unsigned bytes.
 */
public final class EffectiveKeys {
  private static final HexFormat HEX = HexFormat.of().withUpperCase();
  private static final byte UNDEFINED = 0;
  private static final byte NULL = 1;
  private static final byte FALSE = 2;
  private static final byte TRUE = 3;
  private static final byte NUMBER = 5;
  private static final byte TEXT = 8;
  private static final int V1_TEXT_LIMIT = 100;
  private static final int V2_BYTES = 16;
  private static final int V2_BITS = 126;

  private EffectiveKeys() {}

  /** Under MULTI_HASH, the result for a prefix of a key is a prefix of the result for the key. */
  public static byte[] of(KeyScheme scheme, PartitionKey key) {
    if (scheme == KeyScheme.MULTI_HASH) {
      return hashEachV2(key);
    }
    checkArgument(key.getValuesCount() == 1, "A %s key has exactly one value", scheme);
    return scheme == KeyScheme.HASH_V1 ? hashV1(key.getValues(0)) : hashEachV2(key);
  }

  public static String toHex(byte[] effectiveKey) {
    return HEX.formatHex(effectiveKey);
  }

  /** Throws IllegalArgumentException unless given pairs of hexadecimal digits. */
  public static byte[] fromHex(String hex) {
    return HEX.parseHex(hex);
  }

  /** Returns one more bound than partitions, from "" to "FF", dividing the hashes evenly. */
  public static List<String> boundaries(KeyScheme scheme, int partitions) {
    checkArgument(partitions > 0, "partitions must be positive: %s", partitions);
    List<String> bounds = new ArrayList<>();
    bounds.add("");
    for (int i = 1; i < partitions; i++) {
      if (scheme == KeyScheme.HASH_V1) {
        long hash = ((long) i << Integer.SIZE) / partitions;
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        writeSortable(out, (double) hash);
        bounds.add(toHex(out.toByteArray()));
      } else {
        BigInteger scaled = BigInteger.valueOf(i).shiftLeft(V2_BITS);
        bounds.add(String.format("%032X", scaled.divide(BigInteger.valueOf(partitions))));
      }
    }
    bounds.add("FF");
    return List.copyOf(bounds);
  }

  private static byte[] hashEachV2(PartitionKey key) {
    byte[] result = new byte[key.getValuesCount() * V2_BYTES];
    for (int level = 0; level < key.getValuesCount(); level++) {
      byte[] input = hashInput(key.getValues(level), (byte) 0xFF);
      byte[] hash = Hashing.murmur3_128().hashBytes(input).asBytes();
      int start = level * V2_BYTES;
      for (int i = 0; i < V2_BYTES; i++) {
        result[start + i] = hash[V2_BYTES - 1 - i];
      }
      result[start] &= 0x3F;
    }
    return result;
  }

  private static byte[] hashV1(KeyValue whole) {
    KeyValue value = truncated(whole);
    byte[] input = hashInput(value, (byte) 0);
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    writeSortable(out, (double) Hashing.murmur3_32_fixed().hashBytes(input).padToLong());
    if (value.hasNumber()) {
      writeSortable(out, value.getNumber());
    } else {
      out.write(input[0]);
    }
    if (value.hasText()) {
      int length = input.length - 2;
      for (int i = 1; i <= Math.min(length, V1_TEXT_LIMIT + 1); i++) {
        out.write(input[i] + 1);
      }
      if (length <= V1_TEXT_LIMIT) {
        out.write(0);
      }
    }
    return out.toByteArray();
  }

  private static KeyValue truncated(KeyValue value) {
    return value.getText().length() > V1_TEXT_LIMIT
        ? KeyValue.newBuilder().setText(value.getText().substring(0, V1_TEXT_LIMIT)).build()
        : value;
  }

  private static byte[] hashInput(KeyValue value, byte terminator) {
    return switch (value.getValueCase()) {
      case VALUE_NOT_SET -> new byte[] {UNDEFINED};
      case NULL -> new byte[] {NULL};
      case BOOLEAN -> new byte[] {value.getBoolean() ? TRUE : FALSE};
      case NUMBER -> {
        byte[] input = new byte[1 + Double.BYTES];
        ByteBuffer.wrap(input).order(LITTLE_ENDIAN).put(NUMBER).putDouble(value.getNumber());
        yield input;
      }
      case TEXT -> {
        byte[] text = value.getText().getBytes(UTF_8);
        byte[] input = new byte[text.length + 2];
        ByteBuffer.wrap(input).put(TEXT).put(text).put(terminator);
        yield input;
      }
    };
  }

  /** Eight bits, then seven to a byte, whose low bit says that another byte follows. */
  private static void writeSortable(ByteArrayOutputStream out, double number) {
    long bits = Double.doubleToRawLongBits(number);
    long rest = bits < 0 ? -bits : bits ^ Long.MIN_VALUE;
    out.write(NUMBER);
    out.write((int) (rest >>> 56));
    rest <<= 8;
    do {
      int group = (int) (rest >>> 56) & 0xFE;
      rest <<= 7;
      out.write(rest == 0 ? group : group | 1);
    } while (rest != 0);
  }
}
