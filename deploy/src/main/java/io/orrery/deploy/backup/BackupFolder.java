package io.orrery.deploy.backup;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;

import com.google.protobuf.ByteString;
import io.orrery.control.ChecksummedFile;
import io.orrery.proto.manifest.Layer;
import io.orrery.proto.manifest.Manifest;
import io.orrery.proto.manifest.Part;
import io.orrery.proto.manifest.Segment;
import io.orrery.replication.Folders;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * The backups of one account. Each has a numbered folder, with a manifest and the files of items
 * that it added. A folder gets its name only once all of it is on disk.
 */
public final class BackupFolder {
  static final int FORMAT = 1;

  private static final String MARKER = "orrery-backups";
  private static final String MANIFEST = "manifest";
  private static final String DRAFT = "unfinished";

  private final Path root;

  public BackupFolder(Path root) {
    this.root = root;
  }

  /** A backup, the latest unless a number is given, after reading every byte that it needs. */
  public Manifest verified(@Nullable Integer number) throws IOException, InterruptedException {
    List<Integer> numbers = numbers();
    if (numbers.isEmpty() || (number != null && !numbers.contains(number))) {
      throw new IOException(root + " has no backup" + (number == null ? "" : " " + number));
    }
    Manifest manifest = manifest(number == null ? Collections.max(numbers) : number);
    Workers.run(segments(manifest).toList(), this::read);
    return manifest;
  }

  /** In rising order. */
  List<Integer> numbers() throws IOException {
    return Folders.list(root).stream()
        .map(path -> path.getFileName().toString())
        .filter(name -> name.matches("\\d{6,9}"))
        .map(Integer::valueOf)
        .sorted()
        .toList();
  }

  Manifest manifest(int number) throws IOException {
    Path file = folder(number).resolve(MANIFEST);
    if (!Files.exists(file)) {
      throw new DamagedBackup(file, "is missing");
    }
    Manifest manifest =
        Manifest.parseFrom(
            ChecksummedFile.read(file)
                .orElseThrow(() -> new DamagedBackup(file, "fails its checksum")));
    if (manifest.getFormat() > FORMAT) {
      throw new IOException(
          "%s was written by a newer Orrery: it has format %d, and this one reads up to %d"
              .formatted(file, manifest.getFormat(), FORMAT));
    }
    if (manifest.getNumber() != number) {
      throw new DamagedBackup(file, "belongs to another backup");
    }
    return manifest;
  }

  /** Empty if the manifest is damaged or gone. */
  Optional<Manifest> intact(int number) throws IOException {
    try {
      return Optional.of(manifest(number));
    } catch (DamagedBackup unusable) {
      return Optional.empty();
    }
  }

  byte[] read(Segment segment) throws IOException {
    Path file = file(segment);
    if (!isPresent(segment)) {
      throw new DamagedBackup(file, Files.exists(file) ? "has the wrong size" : "is missing");
    }
    byte[] content = Files.readAllBytes(file);
    CRC32C crc = new CRC32C();
    crc.update(content);
    if ((int) crc.getValue() != segment.getCrc32C()) {
      throw new DamagedBackup(file, "fails its checksum");
    }
    return content;
  }

  /** Does not read it. */
  boolean isPresent(Segment segment) {
    return file(segment).toFile().length() == segment.getBytes();
  }

  /** Takes the folder for one backup, until the result is closed. */
  Draft begin() throws IOException {
    if (!Files.exists(root)) {
      Files.createDirectories(root);
      Folders.sync(Objects.requireNonNull(root.toAbsolutePath().getParent()));
    } else if (!Files.isDirectory(root)
        || (!Files.exists(root.resolve(MARKER))
            && Folders.list(root).stream().anyMatch(path -> !path.endsWith("lost+found")))) {
      throw new IOException(
          root + " holds something other than backups; give a new or empty folder");
    }
    FileChannel lock = FileChannel.open(root.resolve(MARKER), CREATE, WRITE);
    try {
      if (!tryToLock(lock)) {
        throw new IOException("Another backup is being written to " + root);
      }
      return new Draft(lock);
    } catch (IOException | RuntimeException e) {
      lock.close();
      throw e;
    }
  }

  static Stream<Segment> segments(Manifest manifest) {
    return manifest.getDatabasesList().stream()
        .flatMap(database -> database.getContainersList().stream())
        .flatMap(container -> segments(container.getLayersList()));
  }

  static Stream<Segment> segments(List<Layer> layers) {
    return layers.stream()
        .flatMap(layer -> layer.getPartsList().stream())
        .map(Part::getSegmentsList)
        .flatMap(List::stream);
  }

  private static boolean tryToLock(FileChannel file) throws IOException {
    try {
      return file.tryLock() != null;
    } catch (OverlappingFileLockException heldHere) {
      return false;
    }
  }

  private Path folder(int number) {
    return root.resolve(String.format(Locale.ROOT, "%06d", number));
  }

  private Path file(Segment segment) {
    return folder(segment.getBackup()).resolve(name(segment));
  }

  private static String name(Segment segment) {
    return segment.getNumber() + ".items";
  }

  /** A backup that is being written. Any thread may add to it. */
  final class Draft implements Closeable {
    private final FileChannel lock;
    private final Path folder = root.resolve(DRAFT);
    private final int number = numbers().stream().reduce(0, Math::max) + 1;
    private final AtomicInteger files = new AtomicInteger();

    private Draft(FileChannel lock) throws IOException {
      this.lock = lock;
      Folders.delete(folder);
      Files.createDirectory(
          folder,
          PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
    }

    int number() {
      return number;
    }

    Segment add(ByteString items) throws IOException {
      Segment.Builder segment =
          Segment.newBuilder()
              .setBackup(number)
              .setNumber(files.incrementAndGet())
              .setBytes(items.size());
      CRC32C crc = new CRC32C();
      try (FileChannel file =
          FileChannel.open(folder.resolve(name(segment.build())), CREATE_NEW, WRITE)) {
        for (ByteBuffer piece : items.asReadOnlyByteBufferList()) {
          crc.update(piece.duplicate());
          while (piece.hasRemaining()) {
            file.write(piece);
          }
        }
        file.force(true);
      }
      return segment.setCrc32C((int) crc.getValue()).build();
    }

    void commit(Manifest manifest) throws IOException {
      // A container that had to be read again has left files behind.
      retain(
          folder,
          segments(manifest)
              .filter(segment -> segment.getBackup() == number)
              .map(segment -> folder.resolve(name(segment)))
              .collect(Collectors.toSet()));
      ChecksummedFile.write(folder.resolve(MANIFEST), manifest.toByteArray());
      Folders.move(folder, folder(number));
    }

    /** Deletes all but the latest few backups, apart from the files that those need. */
    void prune(int keep) throws IOException {
      List<Integer> numbers = numbers();
      Set<Path> needed = new HashSet<>();
      for (int each : numbers) {
        if (each > number - keep) {
          intact(each).stream()
              .flatMap(BackupFolder::segments)
              .map(BackupFolder.this::file)
              .forEach(needed::add);
        }
      }
      for (int each : numbers) {
        if (each <= number - keep) {
          Files.deleteIfExists(folder(each).resolve(MANIFEST));
          retain(folder(each), needed);
          if (Folders.list(folder(each)).isEmpty()) {
            Files.delete(folder(each));
          }
        }
      }
    }

    @Override
    public void close() throws IOException {
      try (lock) {
        Folders.delete(folder);
      }
    }

    private void retain(Path within, Set<Path> needed) throws IOException {
      for (Path file : Folders.list(within)) {
        if (file.toString().endsWith(".items") && !needed.contains(file)) {
          Files.delete(file);
        }
      }
    }
  }
}
