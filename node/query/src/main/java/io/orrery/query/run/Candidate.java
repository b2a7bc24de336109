package io.orrery.query.run;

import com.google.common.hash.Hashing;
import com.google.protobuf.ByteString;
import io.orrery.query.value.Value;
import java.util.List;
import java.util.function.Supplier;

/**
 * An item that may match. Nothing is loaded until it is asked for, which must be before the next.
 *
 * @param keys its sort keys, if it comes in order
 */
record Candidate(long number, Supplier<ByteString> place, Supplier<Value> item, List<Value> keys) {
  Candidate withKeys(List<Value> sortKeys) {
    return new Candidate(number, place, item, sortKeys);
  }

  Position position() {
    long hash =
        Hashing.murmur3_32_fixed().hashBytes(place.get().asReadOnlyByteBuffer()).padToLong();
    return new Position(keys, number, hash, 0);
  }
}
