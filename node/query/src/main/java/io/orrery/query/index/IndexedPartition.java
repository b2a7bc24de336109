package io.orrery.query.index;

import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.UnsafeByteOperations;
import io.orrery.proto.Messages;
import io.orrery.proto.log.IndexState;
import io.orrery.proto.log.Item;
import io.orrery.query.index.PartitionReader.Direction;
import io.orrery.query.index.PartitionReader.IndexCursor;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.jspecify.annotations.Nullable;

/** Reads a partition from two key spaces of one moment: its items by place, and its index. */
public final class IndexedPartition implements PartitionReader {
  // One step of a rebuild holds up the partition's writes for some tens of milliseconds at most.
  private static final int STEP_ITEMS = 500;
  private static final int STEP_BYTES = 1 << 20;

  /** An item's number has the id of the range that created it above this many bits. */
  public static final int RUN_BITS = 40;

  /** Numbers that were counted together agree above this many bits. */
  private static final int SAMPLE_RUN_BITS = 36;

  final KeySpace items;
  final KeySpace index;
  private final Coverage coverage;

  public IndexedPartition(KeySpace items, KeySpace index, Coverage coverage) {
    this.items = items;
    this.index = index;
    this.coverage = coverage;
  }

  public Coverage coverage() {
    return coverage;
  }

  public Lookups lookups() {
    return new Lookups(index);
  }

  /**
   * The state after one more step of the rebuild that is under way, or else after the first step of
   * one towards a policy.
   *
   * @param version the container's, which has that policy
   * @param unusedNumber above the number of every item, applied or not
   */
  public IndexState nextStep(IndexPolicy policy, long version, long unusedNumber) {
    IndexState.Builder state = coverage.state().toBuilder();
    boolean starts = !state.hasRebuild();
    IndexState.Rebuild.Builder rebuild = state.getRebuildBuilder();
    if (starts) {
      rebuild.setOldPolicy(state.getPolicy()).setEnd(unusedNumber);
      state.setPolicy(policy.source()).setVersion(version);
    }
    byte[] from = IndexKeys.directory(rebuild.getNext());
    try (KeySpace.Walk walk = index.walk(from, IndexKeys.directory(rebuild.getEnd()))) {
      boolean more = walk.seek(from);
      if (starts && more) {
        rebuild.setFirst(IndexKeys.number(walk.key()));
      }
      for (int count = 0, bytes = 0; more && count < STEP_ITEMS && bytes < STEP_BYTES; count++) {
        StoredItem item = itemAt(IndexKeys.place(walk.value()));
        bytes += item == null ? 0 : item.bytes().length;
        more = walk.next();
      }
      if (more) {
        rebuild.setNext(IndexKeys.number(walk.key()));
      } else {
        state.clearRebuild();
      }
    }
    return state.build();
  }

  /** The places of up to {@code most} items, spread over their numbers. Some may repeat. */
  public List<ByteString> sample(int most) {
    List<ByteString> places = new ArrayList<>();
    byte[] end = IndexKeys.directory(Long.MAX_VALUE);
    try (KeySpace.Walk walk = index.walk(IndexKeys.directory(0), end)) {
      // Each ancestor's numbers form one run, far from the others.
      List<long[]> runs = new ArrayList<>();
      for (long from = 0; walk.seek(IndexKeys.directory(from)); ) {
        long first = IndexKeys.number(walk.key());
        from = ((first >>> SAMPLE_RUN_BITS) + 1) << SAMPLE_RUN_BITS;
        walk.seekBefore(IndexKeys.directory(from));
        runs.add(new long[] {first, IndexKeys.number(walk.key()) + 1});
      }
      long numbers = runs.stream().mapToLong(run -> run[1] - run[0]).sum();
      long stride = Math.max(1, (numbers + most - 1) / most);
      // Seeded, so that it is repeatable, and uneven, so that it does not fall in step with the
      // writers.
      Random jitter = new Random(numbers);
      for (long[] run : runs) {
        for (long number = run[0]; number < run[1]; number += stride) {
          walk.seek(IndexKeys.directory(Math.min(run[1] - 1, number + jitter.nextLong(stride))));
          places.add(IndexKeys.place(walk.value()));
        }
      }
    }
    return places;
  }

  @Override
  public long itemCount() {
    return IndexKeys.count(index, IndexPath.ROOT_ID);
  }

  @Override
  public ItemCursor items(ByteString start, ByteString end) {
    return new Items(start.toByteArray(), end.toByteArray());
  }

  @Override
  public @Nullable ByteString placeOf(long number) {
    byte[] listing = index.get(IndexKeys.directory(number));
    return listing == null ? null : IndexKeys.place(listing);
  }

  @Override
  public @Nullable StoredItem itemAt(ByteString place) {
    byte[] stored = items.get(place.toByteArray());
    return stored == null ? null : parse(stored);
  }

  @Override
  public boolean covers(IndexPath path) {
    return coverage.covers(path);
  }

  @Override
  public List<CompositeIndex> composites() {
    return coverage.composites();
  }

  @Override
  public boolean coversSpatially(IndexPath path) {
    return coverage.coversSpatially(path);
  }

  @Override
  public IndexCursor terms(IndexPath path, TermRange range, Direction direction, ByteString after) {
    long id = path.id();
    List<TermCursor.Stretch> stretches = new ArrayList<>(2);
    stretches.add(new TermCursor.Stretch(IndexKeys.head(IndexKeys.TERM, id), range, null));
    if (range.contains(Term.UNDEFINED)
        && !path.passesThroughArray()
        && !Extractor.alwaysDefined(id)
        && IndexKeys.count(index, id) < itemCount()) {
      stretches.add(
          direction == Direction.DESCENDING ? 1 : 0,
          new TermCursor.Stretch(
              IndexKeys.DIRECTORY, range, listing -> !IndexKeys.defines(listing, id)));
    }
    return new TermCursor(index, stretches, List.of(false), direction, after);
  }

  @Override
  public IndexCursor composite(
      CompositeIndex composite, TermRange range, Direction direction, ByteString after) {
    byte[] head = IndexKeys.head(IndexKeys.COMPOSITE, composite.id());
    return new TermCursor(
        index,
        List.of(new TermCursor.Stretch(head, range, null)),
        composite.parts().stream().map(CompositeIndex.Part::descending).toList(),
        direction,
        after);
  }

  @Override
  public IndexCursor shapes(IndexPath path, GeoBox box, ByteString after) {
    return new ShapeCursor(index, path, box, after);
  }

  // The body is an item's last field, so the stored bytes end with it.
  static StoredItem parse(byte[] stored) {
    try {
      return new StoredItem(Messages.parseSharing(Item.parser(), stored), stored);
    } catch (InvalidProtocolBufferException e) {
      throw new UncheckedIOException(e);
    }
  }

  private final class Items implements ItemCursor {
    private final byte[] start;
    private final KeySpace.Walk walk;
    private boolean started;
    private boolean ended;

    Items(byte[] start, byte[] end) {
      this.start = start;
      ended = Arrays.compareUnsigned(start, end) >= 0;
      walk = items.walk(ended ? IndexKeys.NO_VALUE : start, ended ? new byte[1] : end);
    }

    @Override
    public @Nullable StoredItem next() {
      ended = ended || !(started ? walk.next() : walk.seek(start));
      started = true;
      return ended ? null : parse(walk.value());
    }

    @Override
    public ByteString place() {
      return UnsafeByteOperations.unsafeWrap(walk.key());
    }

    @Override
    public void close() {
      walk.close();
    }
  }
}
