package io.orrery.control;

import static java.util.Objects.requireNonNull;

import com.google.common.primitives.Longs;
import io.orrery.proto.catalog.NodeFile;
import io.orrery.replication.Folders;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.SecureRandom;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/**
 * A node's data folder: who the node is, its copy of the catalog, and a folder for each replica.
 */
final class NodeFolder {
  static final String FILE = "node";

  private static final int FORMAT = 1;

  private final Path file;
  private final Path replicas;
  private NodeFile saved;

  NodeFolder(Path folder, String name) throws IOException {
    file = folder.resolve(FILE);
    replicas = folder.resolve("replicas");
    if (Files.exists(file)) {
      saved = read(name);
      return;
    }
    if (!Folders.list(replicas).isEmpty()) {
      throw new IOException(
          file
              + " is missing. Restore it, or empty "
              + folder
              + " to have the node rebuilt from the others.");
    }
    // The control plane's log holds the account's keys.
    Files.createDirectories(
        replicas,
        PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
    Folders.sync(requireNonNull(folder.toAbsolutePath().getParent()));
    saved =
        NodeFile.newBuilder()
            .setFormat(FORMAT)
            .setName(name)
            .setIncarnation(new SecureRandom().nextLong())
            .build();
    ChecksummedFile.write(file, saved.toByteArray());
  }

  long incarnation() {
    return saved.getIncarnation();
  }

  Catalog catalog() {
    return Catalog.EMPTY.apply(saved.getCatalog());
  }

  long createdThrough() {
    return saved.getCreatedThrough();
  }

  Path replica(long serial) {
    return replicas.resolve(Long.toString(serial));
  }

  Path replicas() {
    return replicas;
  }

  Path deleted() {
    return replicas.resolveSibling("deleted");
  }

  List<Long> serialsOnDisk() throws IOException {
    return Folders.list(replicas).stream()
        .map(path -> Longs.tryParse(path.getFileName().toString()))
        .filter(Objects::nonNull)
        .toList();
  }

  /** Records the catalog, and that the node's replicas up to a serial have been made durable. */
  void save(Catalog catalog, long createdThrough) throws IOException {
    if (catalog.version() != saved.getCatalog().getVersion()
        || createdThrough != createdThrough()) {
      Folders.sync(Files.createDirectories(replicas));
      NodeFile next =
          saved.toBuilder().setCatalog(catalog.whole()).setCreatedThrough(createdThrough).build();
      ChecksummedFile.write(file, next.toByteArray());
      saved = next;
    }
  }

  private NodeFile read(String name) throws IOException {
    Optional<byte[]> record = ChecksummedFile.read(file);
    if (record.isEmpty()) {
      throw new IOException(
          file + " is damaged. Empty its folder to have the node rebuilt from the others.");
    }
    NodeFile found = NodeFile.parseFrom(record.get());
    if (found.getFormat() > FORMAT) {
      throw new IOException(
          "%s was written by a newer Orrery: it has format %d, and this one reads up to %d"
              .formatted(file, found.getFormat(), FORMAT));
    }
    if (!found.getName().equals(name)) {
      throw new IOException(file + " belongs to the node " + found.getName() + ", not " + name);
    }
    return found;
  }
}
