package io.orrery.replication.raft;

import io.orrery.replication.Folders;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.apache.ratis.server.storage.FileInfo;
import org.apache.ratis.server.storage.RaftStorage;
import org.apache.ratis.statemachine.SnapshotInfo;
import org.apache.ratis.statemachine.SnapshotRetentionPolicy;
import org.apache.ratis.statemachine.StateMachineStorage;
import org.apache.ratis.statemachine.impl.FileListSnapshotInfo;
import org.jspecify.annotations.Nullable;

/** A replica's checkpoint, as the snapshot that Ratis purges its log to and sends to a laggard. */
final class Checkpoints implements StateMachineStorage {
  private final Path folder;
  private final Path incoming;
  private volatile @Nullable SnapshotInfo latest;

  Checkpoints(Path replicaFolder) {
    folder = replicaFolder.resolve("checkpoints");
    incoming = replicaFolder.resolve("incoming");
  }

  Path folderOf(SnapshotInfo snapshot) {
    return folderOf(new ReplicatedState.Entry(snapshot.getTerm(), snapshot.getIndex()));
  }

  Path folderOf(ReplicatedState.Entry last) {
    return folder.resolve(last.term() + "_" + last.index());
  }

  /** Moves in a checkpoint that is whole and durable. */
  void publish(Path staged, ReplicatedState.Entry last) throws IOException {
    Folders.move(staged, folderOf(last));
    load();
  }

  /** Ratis does not sync the files that it receives. */
  void syncIncoming() throws IOException {
    Folders.syncTree(incoming);
  }

  void load() throws IOException {
    Files.createDirectories(folder);
    Optional<Path> newest =
        Folders.list(folder).stream().max(Comparator.comparingLong(path -> entry(path).index()));
    if (newest.isPresent()) {
      List<FileInfo> files =
          Folders.list(newest.get()).stream()
              .filter(file -> !file.toString().endsWith(".md5"))
              .map(file -> new FileInfo(file.toAbsolutePath(), null))
              .toList();
      ReplicatedState.Entry last = entry(newest.get());
      latest = new FileListSnapshotInfo(files, last.term(), last.index());
    }
  }

  /** Drops what is left of transfers that broke off, once another has taken their place. */
  void keepIncoming(String transfer) throws IOException {
    for (Path files : Folders.list(incoming)) {
      if (!files.getFileName().toString().endsWith(transfer)) {
        Folders.delete(files);
      }
    }
  }

  @Override
  public void init(RaftStorage storage) throws IOException {
    Folders.delete(incoming);
    load();
  }

  @Override
  public @Nullable SnapshotInfo getLatestSnapshot() {
    return latest;
  }

  @Override
  public void format() {}

  @Override
  public void cleanupOldSnapshots(SnapshotRetentionPolicy policy) throws IOException {
    SnapshotInfo kept = latest;
    for (Path checkpoint : Folders.list(folder)) {
      if (kept != null && entry(checkpoint).index() < kept.getIndex()) {
        Folders.delete(checkpoint);
      }
    }
  }

  @Override
  public File getSnapshotDir() {
    return folder.toAbsolutePath().toFile();
  }

  @Override
  public File getTmpDir() {
    return incoming.toAbsolutePath().toFile();
  }

  private static ReplicatedState.Entry entry(Path checkpoint) {
    String name = checkpoint.getFileName().toString();
    int split = name.indexOf('_');
    return new ReplicatedState.Entry(
        Long.parseLong(name.substring(0, split)), Long.parseLong(name.substring(split + 1)));
  }
}
