package io.orrery.deploy.exporter;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Ascii;
import java.io.BufferedWriter;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.Objects;
import java.util.zip.GZIPOutputStream;

/** A file that appears under its name only once it is whole. Only its owner can read it. */
public final class OutputFile implements Closeable {
  private static final int BUFFER_SIZE = 64 << 10;

  private final Path file;
  private final Path draft;
  private final Writer writer;

  public OutputFile(Path name, boolean overwrite) throws IOException {
    boolean exists = Files.exists(name);
    if (exists && !Files.isRegularFile(name)) {
      throw new IOException(name + " is not a file. Name none to write to standard output.");
    }
    if (exists && !overwrite) {
      throw new IOException(name + " exists; give --overwrite to replace it.");
    }
    file = exists ? name.toRealPath() : name.toAbsolutePath();
    Path folder = Objects.requireNonNull(file.getParent());
    if (!Files.isDirectory(folder)) {
      throw new NoSuchFileException(folder.toString());
    }
    draft = Files.createTempFile(folder, "orrery-export", ".part");
    OutputStream bytes = Files.newOutputStream(draft);
    if (Ascii.toLowerCase(name.toString()).endsWith(".gz")) {
      bytes = new GZIPOutputStream(bytes, BUFFER_SIZE);
    }
    writer = new BufferedWriter(new OutputStreamWriter(bytes, UTF_8), BUFFER_SIZE);
  }

  public Writer writer() {
    return writer;
  }

  public void commit() throws IOException {
    writer.close();
    try (FileChannel written = FileChannel.open(draft, StandardOpenOption.WRITE)) {
      written.force(true);
    }
    Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
  }

  /** Drops what has not been committed. */
  @Override
  public void close() throws IOException {
    try (writer) {
      Files.deleteIfExists(draft);
    }
  }
}
