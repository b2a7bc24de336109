package io.orrery.deploy.exporter;

import com.google.protobuf.ByteString;
import com.google.protobuf.UnsafeByteOperations;
import io.orrery.client.Feed;
import io.orrery.client.Item;
import io.orrery.client.Page;
import io.orrery.deploy.files.FileFormat;
import io.orrery.deploy.files.Progress;
import io.orrery.deploy.items.Member;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.Writer;
import java.nio.file.Path;
import java.util.List;

/** Streams a feed's rows, holding a page at a time. */
public final class Exporter {
  private interface Sink {
    void accept(ByteString row) throws IOException;
  }

  private final Feed<Item> feed;
  private final boolean systemProperties;
  private final PrintWriter log;
  private long rows;

  /** Whole items lose their system properties, unless {@code systemProperties} is set. */
  public Exporter(Feed<Item> feed, boolean systemProperties, PrintWriter log) {
    this.feed = feed.pageSize(-1);
    this.systemProperties = systemProperties;
    this.log = log;
  }

  /** Returns the number of rows. {@code scratch} is an empty folder to work in. */
  public long write(FileFormat format, Writer out, Path scratch) throws IOException {
    switch (format) {
      case JSONL -> forEach(row -> out.append(row.toStringUtf8()).append('\n'));
      case JSON -> {
        forEach(row -> out.append(rows == 0 ? "[\n" : ",\n").append(row.toStringUtf8()));
        out.append(rows == 0 ? "[]\n" : "\n]\n");
      }
      case CSV, TSV -> {
        try (CsvTable table = new CsvTable(scratch.resolve("rows"))) {
          forEach(table::add);
          table.write(out, format == FileFormat.TSV ? '\t' : ',', new Progress(log, "Wrote"));
        }
      }
    }
    return rows;
  }

  private void forEach(Sink sink) throws IOException {
    Progress progress = new Progress(log, "Read");
    String continuation = "";
    do {
      Page<Item> page = feed.page(continuation).execute();
      for (Item item : page.items()) {
        ByteString row = UnsafeByteOperations.unsafeWrap(item.bytes());
        sink.accept(systemProperties ? row : withoutSystemProperties(row));
        rows++;
      }
      progress.update(rows);
      continuation = page.continuation();
    } while (!continuation.isEmpty());
  }

  /** One that a query selects by name stays. */
  private static ByteString withoutSystemProperties(ByteString row) {
    if (row.byteAt(0) != '{') {
      return row;
    }
    List<Member> members = Member.allOf(row);
    long system = members.stream().filter(member -> Member.SYSTEM.contains(member.name())).count();
    return system < Member.SYSTEM.size()
        ? row
        : Member.object(Member.allBut(Member.SYSTEM, members));
  }
}
