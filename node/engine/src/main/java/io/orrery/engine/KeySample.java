package io.orrery.engine;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.ByteString;
import io.orrery.model.PartitionKeys;
import io.orrery.proto.EffectiveKeys;
import io.orrery.proto.api.KeyUsage;
import io.orrery.proto.api.PartitionKey;
import io.orrery.query.index.IndexedPartition;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The partition keys of some of a replica's items, each with the bytes that it stands for. */
final class KeySample {
  private static final int SIZE = 512;

  /** With fewer items, the hashes are a better guide to what is coming than the data is. */
  private static final int TELLING = 64;

  private static final int HASH_STEPS = 4096;

  private final Hosted hosted;
  private final NavigableMap<ByteString, Double> bytes = new TreeMap<>(Route.KEY_ORDER);
  private final Map<ByteString, PartitionKey> keys = new HashMap<>();
  private int sampled;

  KeySample(Hosted hosted, IndexedPartition partition, long totalBytes) {
    this.hosted = hosted;
    long all = 0;
    for (ByteString place : partition.sample(SIZE)) {
      ByteString body = requireNonNull(partition.itemAt(place)).item().getBody();
      all += body.size();
      if (hosted.span().contains(place)) {
        PartitionKey key = hosted.route().parser().parse(body).key();
        ByteString epk = hosted.route().effectiveKey(key, false);
        keys.put(epk, key);
        bytes.merge(epk, (double) body.size(), Double::sum);
        sampled++;
      }
    }
    double scale = (double) totalBytes / Math.max(1, all);
    bytes.replaceAll((epk, size) -> size * scale);
  }

  Stream<KeyUsage> largest() {
    return bytes.entrySet().stream()
        .map(
            entry ->
                KeyUsage.newBuilder()
                    .setKey(PartitionKeys.toJson(requireNonNull(keys.get(entry.getKey()))))
                    .setAmount(Math.rint(entry.getValue()))
                    .build());
  }

  /**
   * The middle of the range's hashes, unless that would divide its data badly; empty if it has
   * none.
   */
  ByteString splitPoint() {
    List<ByteString> inside =
        EffectiveKeys.boundaries(hosted.route().container().getKeyScheme(), HASH_STEPS).stream()
            .map(Route::bound)
            .filter(bound -> hosted.span().contains(bound) && !bound.equals(hosted.range().start()))
            .toList();
    ByteString middle = inside.isEmpty() ? ByteString.EMPTY : inside.get(inside.size() / 2);
    double total = sum(bytes);
    boolean even = Math.abs(sum(bytes.headMap(middle)) / total - 0.5) < 0.25;
    boolean large = total > hosted.quotas().partitionBytes() / 2.0;
    if (bytes.size() < 2 || even || (sampled < TELLING && !large && !middle.isEmpty())) {
      // One large key would only be carried along whole, by split after split.
      return bytes.size() == 1 && total > hosted.quotas().partitionBytes()
          ? ByteString.EMPTY
          : middle;
    }
    return Collections.min(
        bytes.tailMap(bytes.firstKey(), false).keySet(),
        Comparator.comparingDouble(key -> Math.abs(sum(bytes.headMap(key)) - total / 2)));
  }

  private static double sum(Map<ByteString, Double> sizes) {
    return sizes.values().stream().mapToDouble(Double::doubleValue).sum();
  }
}
