package io.orrery.query.index;

import com.google.common.primitives.Bytes;
import com.google.protobuf.ByteString;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;

/** The entries of a spatial index whose boxes touch a given one. */
final class ShapeCursor implements PartitionReader.IndexCursor {
  private final Cells box;
  private final NavigableMap<byte[], byte[]> runs;
  private final KeySpace.Walk walk;
  private byte[] key;
  private boolean started;

  ShapeCursor(KeySpace index, IndexPath path, GeoBox wanted, ByteString after) {
    byte[] head = IndexKeys.head(IndexKeys.SHAPE, path.id());
    box = new Cells(wanted);
    runs = box.runs(head);
    walk = index.walk(head, TermRange.successor(head));
    key = Bytes.concat(head, after.toByteArray(), new byte[1]);
  }

  @Override
  public boolean next() {
    boolean found = started ? !runs.isEmpty() && walk.next() : walk.seek(key);
    started = true;
    while (found) {
      key = walk.key();
      Map.Entry<byte[], byte[]> run = runs.higherEntry(key);
      if (run == null) {
        break;
      } else if (Arrays.compareUnsigned(key, run.getValue()) < 0) {
        found = walk.seek(run.getValue());
      } else if (box.touches(key)) {
        return true;
      } else {
        found = walk.next();
      }
    }
    runs.clear();
    return false;
  }

  @Override
  public boolean skipTo(long number) {
    throw new UnsupportedOperationException("shapes are not in the order of their numbers");
  }

  @Override
  public long number() {
    return IndexKeys.number(key);
  }

  @Override
  public List<Term> terms() {
    return List.of();
  }

  @Override
  public ByteString position() {
    return ByteString.copyFrom(key, IndexKeys.HEAD_BYTES, key.length - IndexKeys.HEAD_BYTES);
  }

  @Override
  public void close() {
    walk.close();
  }
}
