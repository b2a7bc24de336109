package io.orrery.control;

import io.orrery.proto.peer.LeaderReport;
import io.orrery.proto.peer.LinkReport;
import io.orrery.replication.partition.PartitionReplica;
import io.orrery.replication.raft.RaftHost;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;

/**
 * What a node's replicas amount to at one moment.
 *
 * @param leading how many of them lead their group
 * @param leaderless how many know no leader
 * @param lost how many are damaged or missing, and wait to be rebuilt
 * @param links how far each other region is behind each partition that this node writes
 */
public record Census(
    int replicas,
    int leading,
    int leaderless,
    int lost,
    long elections,
    List<LinkReport> links,
    Storage storage) {
  /**
   * In bytes.
   *
   * @param store RocksDB's files, which hold the items, their indexes and the change log
   * @param full whether the node refuses writes
   */
  public record Storage(
      long items,
      long changeLog,
      long store,
      long raftLog,
      long deleted,
      long free,
      long total,
      boolean full) {}

  static Census take(
      Collection<PartitionReplica> replicas,
      int lost,
      NodeFolder folder,
      long deletedBytes,
      RaftHost raft) {
    List<LeaderReport> reports =
        replicas.stream().flatMap(replica -> replica.report().stream()).toList();
    File disk = folder.replicas().toFile();
    List<Path> folders = children(folder.replicas());
    return new Census(
        replicas.size(),
        reports.size(),
        (int) replicas.stream().filter(replica -> replica.leaderNode().isEmpty()).count(),
        lost,
        raft.elections(),
        reports.stream().flatMap(report -> report.getLinksList().stream()).toList(),
        new Storage(
            replicas.stream().mapToLong(replica -> replica.store().records().itemBytes()).sum(),
            replicas.stream().mapToLong(replica -> replica.store().changeLog().bytes()).sum(),
            folders.stream().mapToLong(replica -> bytesIn(replica.resolve("data"))).sum(),
            folders.stream().mapToLong(replica -> bytesIn(replica.resolve("raft"))).sum(),
            deletedBytes,
            disk.getUsableSpace(),
            disk.getTotalSpace(),
            raft.diskFull()));
  }

  /** Files come and go meanwhile, and one that has gone counts for nothing. */
  static long bytesIn(Path path) {
    return Files.isDirectory(path)
        ? children(path).stream().mapToLong(Census::bytesIn).sum()
        : path.toFile().length();
  }

  private static List<Path> children(Path folder) {
    String[] names = folder.toFile().list();
    return names == null ? List.of() : Arrays.stream(names).map(folder::resolve).toList();
  }
}
