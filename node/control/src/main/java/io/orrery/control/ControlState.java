package io.orrery.control;

import com.google.protobuf.InvalidProtocolBufferException;
import io.orrery.proto.catalog.CatalogChange;
import io.orrery.replication.raft.ReplicatedState;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

/** The catalog as the state of the control plane's Raft group. */
final class ControlState implements ReplicatedState {
  private static final String FILE = "catalog";
  private static final int KEPT_CHANGES = 64;

  private final Runnable onApplied;
  private final Deque<CatalogChange> recent = new ArrayDeque<>();
  private volatile Catalog catalog = Catalog.EMPTY;
  private Entry last = new Entry(0, 0);

  ControlState(Runnable onApplied) {
    this.onApplied = onApplied;
  }

  Catalog catalog() {
    return catalog;
  }

  /** What brings a copy of the given version up to date. */
  synchronized List<CatalogChange> changesSince(long version) {
    if (version >= catalog.version()) {
      return List.of();
    }
    List<CatalogChange> missed =
        recent.stream().filter(change -> change.getVersion() > version).toList();
    boolean enough = !missed.isEmpty() && missed.get(0).getVersion() == version + 1;
    long bytes = missed.stream().mapToLong(CatalogChange::getSerializedSize).sum();
    return enough && bytes < catalog.whole().getSerializedSize()
        ? missed
        : List.of(catalog.whole());
  }

  @Override
  public synchronized long appliedIndex() {
    return last.index();
  }

  @Override
  public synchronized void apply(Entry entry, byte[] content) {
    CatalogChange change;
    try {
      change = CatalogChange.parseFrom(content);
    } catch (InvalidProtocolBufferException e) {
      throw new UncheckedIOException(e);
    }
    // A change made on any other version than the current one is ignored, by every replica alike.
    Catalog next = catalog.apply(change);
    if (next.version() != catalog.version()) {
      recent.add(change);
      if (recent.size() > KEPT_CHANGES) {
        recent.remove();
      }
    }
    catalog = next;
    last = entry;
    onApplied.run();
  }

  @Override
  public Entry checkpoint(Path folder) throws IOException {
    Catalog saved;
    Entry at;
    synchronized (this) {
      saved = catalog;
      at = last;
    }
    ChecksummedFile.write(
        Files.createDirectories(folder).resolve(FILE), saved.whole().toByteArray());
    return at;
  }

  @Override
  public synchronized void restore(Path folder) throws IOException {
    Path file = folder.resolve(FILE);
    byte[] record =
        ChecksummedFile.read(file).orElseThrow(() -> new IOException(file + " is damaged"));
    catalog = Catalog.EMPTY.apply(CatalogChange.parseFrom(record));
    recent.clear();
  }

  @Override
  public void close() {}
}
