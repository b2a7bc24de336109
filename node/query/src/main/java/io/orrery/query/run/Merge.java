package io.orrery.query.run;

import com.google.protobuf.ByteString;
import io.orrery.model.Limits;
import io.orrery.query.value.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Gathers the next rows of a result from the partitions. It is used for one batch. */
abstract class Merge {
  final Fanout fanout;
  final int wanted;
  final List<ByteString> rows = new ArrayList<>();
  private long bytes;

  Merge(Fanout fanout, int wanted) {
    this.fanout = fanout;
    this.wanted = wanted;
  }

  /** Asks partitions for more, and gives whether to do so again. */
  abstract CompletableFuture<Boolean> step();

  /** Where the next batch starts, or undefined if there is none. */
  abstract Value state();

  /** Adds all of the rows, or none if they do not fit. */
  final boolean take(List<ByteString> more) {
    long size = more.stream().mapToLong(ByteString::size).sum();
    if (rows.size() + more.size() > wanted
        || (!rows.isEmpty() && bytes + size > Limits.MAX_PAGE_BYTES)) {
      return false;
    }
    bytes += size;
    rows.addAll(more);
    return true;
  }
}
