package io.orrery.deploy.importer;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.io.CountingInputStream;
import io.orrery.deploy.files.Cells;
import io.orrery.deploy.files.FileFormat;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.nio.charset.Charset;
import java.nio.charset.CodingErrorAction;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import java.util.zip.GZIPInputStream;
import java.util.zip.ZipException;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.input.BOMInputStream;
import org.apache.commons.io.input.ProxyInputStream;
import org.jspecify.annotations.Nullable;

/** The contents of the user's file, which can be read again and again, one pass at a time. */
final class InputFile {
  private static final int BUFFER_BYTES = 64 << 10;
  private static final int HEAD = 1024;

  private final Path path;
  private final long size;
  private final boolean gzipped;
  private final @Nullable Charset encoding;
  private CountingInputStream pass = new CountingInputStream(InputStream.nullInputStream());

  private InputFile(Path path, @Nullable Charset encoding) throws IOException {
    this.path = path;
    this.size = Files.size(path);
    this.encoding = encoding;
    try (InputStream raw = Files.newInputStream(path)) {
      String magic = new String(raw.readNBytes(4), ISO_8859_1);
      if (magic.equals("PK\3\4")) {
        throw new ImportException(
            "This is a workbook or a zip archive. Save the sheet as CSV, or unpack the archive.");
      }
      gzipped = magic.startsWith("\u001f\u008b");
    }
  }

  /** A pipe can be read only once, so it is saved in {@code scratch} first. */
  static InputFile of(Path file, @Nullable Charset encoding, Path scratch) throws IOException {
    if (Files.isRegularFile(file)) {
      return new InputFile(file, encoding);
    }
    Path copy = scratch.resolve("input");
    try (InputStream pipe = openOnce(file)) {
      Files.copy(pipe, copy);
    }
    return new InputFile(copy, encoding);
  }

  /** {@code -} is standard input. */
  static InputStream openOnce(Path file) throws IOException {
    if (Files.isDirectory(file)) {
      throw new ImportException("This is a folder, not a file.");
    }
    return file.toString().equals("-") ? System.in : Files.newInputStream(file);
  }

  boolean hasStatedEncoding() {
    return encoding != null;
  }

  /** For a file whose name does not tell. */
  FileFormat formatByContent() throws IOException {
    return head().matches("(?s)[\\s\\x00\\uFFFF]*[\\[{].*") ? FileFormat.JSON : FileFormat.CSV;
  }

  /** The first few lines. */
  String head() throws IOException {
    StringBuilder head = new StringBuilder();
    try (Reader text = text()) {
      for (int next; head.length() < HEAD && (next = text.read()) >= 0; ) {
        head.append((char) next);
      }
    }
    return head.toString();
  }

  InputStream bytes() throws IOException {
    pass = new CountingInputStream(Files.newInputStream(path));
    try {
      return gzipped ? new Unpacked(new GZIPInputStream(pass, BUFFER_BYTES)) : pass;
    } catch (EOFException | ZipException e) {
      pass.close();
      throw damaged(e);
    }
  }

  /** What cannot be decoded is marked, so that whoever meets it can name its line. */
  Reader text() throws IOException {
    BOMInputStream marked =
        BOMInputStream.builder()
            .setInputStream(bytes())
            .setByteOrderMarks(ByteOrderMark.UTF_8, ByteOrderMark.UTF_16LE, ByteOrderMark.UTF_16BE)
            .get();
    Charset charset =
        marked.hasBOM()
            ? Charset.forName(marked.getBOMCharsetName())
            : Objects.requireNonNullElse(encoding, UTF_8);
    return new InputStreamReader(
        marked,
        charset
            .newDecoder()
            .onMalformedInput(CodingErrorAction.REPLACE)
            .onUnmappableCharacter(CodingErrorAction.REPLACE)
            .replaceWith(String.valueOf(Cells.UNDECODABLE)));
  }

  /** How far the latest pass has got, from 0 to 1. */
  double fractionRead() {
    return (double) pass.getCount() / Math.max(1, size);
  }

  static ImportException undecodable(long line) {
    return ImportException.at(
        line,
        "The text is not in the expected encoding. Save the file as UTF-8, or name its encoding,"
            + " as in --encoding windows-1252.");
  }

  private static ImportException damaged(IOException cause) {
    return new ImportException(
        cause instanceof EOFException
            ? "The gzip file is cut short."
            : "The gzip file is damaged: " + cause.getMessage() + ".");
  }

  private static final class Unpacked extends ProxyInputStream {
    Unpacked(InputStream gzip) {
      super(gzip);
    }

    @Override
    protected void handleIOException(IOException e) throws IOException {
      throw e instanceof EOFException || e instanceof ZipException ? damaged(e) : e;
    }
  }
}
