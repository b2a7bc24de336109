package io.orrery.query.index;

import com.google.protobuf.ByteString;
import io.orrery.proto.log.IndexState;
import io.orrery.proto.log.Item;
import java.util.Arrays;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A partition that is held in memory, for items that are not stored. One thread uses it. */
public final class MemoryPartition {
  private final Keys items = new Keys();
  private final Keys index = new Keys();
  private final IndexWriter writer = new IndexWriter(index, Coverage.DEFAULT);

  public MemoryPartition(IndexPolicy policy) {
    writer.adopt(IndexState.newBuilder().setPolicy(policy.source()).build());
  }

  /** The item needs a number of its own, and a body of compact JSON. */
  public void put(ByteString place, Item item) {
    reindex(place, items.map.put(place.toByteArray(), item.toByteArray()), item);
  }

  public void remove(ByteString place) {
    reindex(place, items.map.remove(place.toByteArray()), null);
  }

  /** It sees later writes too. */
  public PartitionReader reader() {
    return new IndexedPartition(items, index, writer.coverage());
  }

  private void reindex(ByteString place, byte @Nullable [] before, @Nullable Item after) {
    writer.change(place, before == null ? null : IndexedPartition.parse(before).item(), after);
    writer.take().forEach(change -> index.map.compute(change.key, (key, old) -> change.value));
  }

  private static final class Keys implements KeySpace {
    final NavigableMap<byte[], byte[]> map = new TreeMap<>(Arrays::compareUnsigned);

    @Override
    public byte @Nullable [] get(byte[] key) {
      return map.get(key);
    }

    @Override
    public Walk walk(byte[] start, byte[] end) {
      return new MapWalk(map.subMap(start, true, end, false));
    }
  }

  private static final class MapWalk implements KeySpace.Walk {
    private final NavigableMap<byte[], byte[]> map;
    private byte @Nullable [] key;

    MapWalk(NavigableMap<byte[], byte[]> map) {
      this.map = map;
    }

    @Override
    public boolean seek(byte[] target) {
      return moveTo(map.ceilingKey(target));
    }

    @Override
    public boolean seekBefore(byte[] target) {
      return moveTo(map.lowerKey(target));
    }

    @Override
    public boolean next() {
      return moveTo(map.higherKey(key()));
    }

    @Override
    public boolean previous() {
      return seekBefore(key());
    }

    @Override
    public byte[] key() {
      return Objects.requireNonNull(key);
    }

    @Override
    public byte[] value() {
      return Objects.requireNonNull(map.get(key()));
    }

    @Override
    public void close() {}

    private boolean moveTo(byte @Nullable [] found) {
      key = found;
      return found != null;
    }
  }
}
