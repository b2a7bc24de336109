package io.orrery.query.index;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * The spatial index: a loose quadtree over longitude and latitude. A shape is filed once, at the
 * level whose cells are as large as its box, under the cell of the box's south-west corner. Its
 * term holds that box too, so most misses are found without loading the item.
 */
final class Cells {
  /** The finest cells are about 60 cm wide. */
  private static final int BITS = 26;

  private static final int LEVEL_STEP = 2;
  private static final int CELL_BYTES = 9;

  /** A search reads at most this many cells along each side at each level. */
  private static final int SEARCH_SIDE = 4;

  private final int west;
  private final int south;
  private final int east;
  private final int north;

  Cells(GeoBox box) {
    west = grid(box.west(), 180);
    south = grid(box.south(), 90);
    east = grid(box.east(), 180);
    north = grid(box.north(), 90);
  }

  static byte[] term(GeoBox box) {
    Cells at = new Cells(box);
    int shift = 0;
    while (Math.max(at.east - at.west, at.north - at.south) >> shift != 0) {
      shift += LEVEL_STEP;
    }
    return ByteBuffer.allocate(CELL_BYTES + 4 * Integer.BYTES)
        .put((byte) shift)
        .putLong(interleave(at.west >> shift, at.south >> shift))
        .putInt(at.west)
        .putInt(at.south)
        .putInt(at.east)
        .putInt(at.north)
        .array();
  }

  /** The runs of keys that hold every shape that touches this box, as the start of each end. */
  NavigableMap<byte[], byte[]> runs(byte[] head) {
    NavigableMap<byte[], byte[]> runs = new TreeMap<>(Arrays::compareUnsigned);
    for (int shift = 0; shift <= BITS; shift += LEVEL_STEP) {
      int left = Math.max(0, (west >> shift) - 1);
      int bottom = Math.max(0, (south >> shift) - 1);
      int right = east >> shift;
      int top = north >> shift;
      int coarser = 0;
      while (Math.max(right - left, top - bottom) >> coarser >= SEARCH_SIDE - 1) {
        coarser++;
      }
      for (int x = left >> coarser; x <= right >> coarser; x++) {
        for (int y = bottom >> coarser; y <= top >> coarser; y++) {
          long cell = interleave(x, y);
          runs.put(
              key(head, shift, (cell + 1) << (2 * coarser)),
              key(head, shift, cell << (2 * coarser)));
        }
      }
    }
    return runs;
  }

  boolean touches(byte[] entry) {
    ByteBuffer box = ByteBuffer.wrap(entry).position(IndexKeys.HEAD_BYTES + CELL_BYTES);
    return box.getInt() <= east
        && box.getInt() <= north
        && box.getInt() >= west
        && box.getInt() >= south;
  }

  private static byte[] key(byte[] head, int shift, long cell) {
    return ByteBuffer.allocate(head.length + CELL_BYTES)
        .put(head)
        .put((byte) shift)
        .putLong(cell)
        .array();
  }

  private static int grid(double degrees, double limit) {
    int cell = (int) ((degrees + limit) / (2 * limit) * (1 << BITS));
    return Math.max(0, Math.min((1 << BITS) - 1, cell));
  }

  private static long interleave(int x, int y) {
    long cell = 0;
    for (int bit = 0; bit < BITS; bit++) {
      cell |= (x >> bit & 1L) << (2 * bit) | (y >> bit & 1L) << (2 * bit + 1);
    }
    return cell;
  }
}
