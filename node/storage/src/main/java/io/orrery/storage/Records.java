package io.orrery.storage;

import com.google.protobuf.ByteString;
import com.google.protobuf.MessageLite;
import com.google.protobuf.Parser;
import io.orrery.proto.api.RequestId;
import io.orrery.proto.log.Conflict;
import io.orrery.proto.log.Item;
import io.orrery.proto.log.Outcome;
import io.orrery.proto.peer.RangeScan;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Reads a replica's items, conflicts and request outcomes. Any thread may use it. */
public final class Records {
  /**
   * One page of a scan, read from one snapshot.
   *
   * @param resume where the next page starts; empty at the end
   */
  public record Slice<M>(List<M> found, ByteString resume) {}

  /** Leaves room under the 4 MB page limit for the system properties of 1,000 items. */
  private static final int PAGE_BYTES = 3 << 20;

  private static final int PAGE_ITEMS = 1000;

  /** Sorts after every id, since UTF-8 never holds this byte. */
  private static final ByteString AFTER_IDS = ByteString.copyFrom(new byte[] {-1});

  private final Rocks rocks;

  Records(Rocks rocks) {
    this.rocks = rocks;
  }

  public @Nullable Item item(ByteString epk, ByteString id) {
    return rocks.get(rocks.records, rocks.budget.read, Keys.item(epk, id), Item.parser());
  }

  /** Like {@link #item}, but fails with NOT_CACHED rather than wait for the disk. */
  public @Nullable Item cachedItem(ByteString epk, ByteString id) {
    return rocks.get(rocks.records, rocks.budget.readCached, Keys.item(epk, id), Item.parser());
  }

  /** The id of the item with this number, found by reading its logical partition. */
  public Optional<ByteString> idOf(ByteString epk, long number) {
    List<ByteString> found = new ArrayList<>();
    rocks.scan(
        rocks.records,
        null,
        Keys.itemBound(epk),
        Keys.item(epk, AFTER_IDS),
        (key, value) -> {
          if (Rocks.parse(Item.parser(), value).getNumber() == number) {
            found.add(Keys.place(key).substring(epk.size()));
          }
          return found.isEmpty();
        });
    return found.stream().findFirst();
  }

  public Slice<Item> items(RangeScan scan) {
    return page(
        Keys.itemBound(scan.getStart()),
        Keys.itemBound(scan.getEnd()),
        scan,
        Item.parser(),
        i -> true);
  }

  public @Nullable Conflict conflict(Conflict position) {
    return rocks.get(rocks.records, rocks.budget.read, Keys.conflict(position), Conflict.parser());
  }

  public Slice<Conflict> conflicts(RangeScan scan) {
    Comparator<ByteString> order = ByteString.unsignedLexicographicalComparator();
    return page(
        Keys.conflictBound(scan.getResume()),
        Keys.AFTER_CONFLICTS,
        scan,
        Conflict.parser(),
        conflict ->
            order.compare(conflict.getLost().getEpk(), scan.getStart()) >= 0
                && order.compare(conflict.getLost().getEpk(), scan.getEnd()) < 0);
  }

  /** What a request was answered, if it was committed in this generation or the one before. */
  public @Nullable Outcome outcome(RequestId request, int generation) {
    Outcome outcome = null;
    for (int g = generation; outcome == null && g >= Math.max(0, generation - 1); g--) {
      outcome =
          rocks.get(rocks.records, rocks.budget.read, Keys.outcome(g, request), Outcome.parser());
    }
    return outcome;
  }

  private <M extends MessageLite> Slice<M> page(
      byte[] start, byte[] end, RangeScan scan, Parser<M> parser, Predicate<M> wanted) {
    Budgeted<M> page = new Budgeted<>(Math.min(scan.getMaxItems(), PAGE_ITEMS), PAGE_BYTES);
    ByteString[] resume = {ByteString.EMPTY};
    rocks.scan(
        rocks.records,
        null,
        start,
        end,
        (key, value) -> {
          M record = Rocks.parse(parser, value);
          if (wanted.test(record) && !page.offer(record)) {
            resume[0] = Keys.place(key);
          }
          return resume[0].isEmpty();
        });
    return new Slice<>(page.taken(), resume[0]);
  }
}
