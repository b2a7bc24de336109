package io.orrery.engine;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.orrery.model.JsonText;
import io.orrery.proto.api.AuditEntry;
import io.orrery.replication.Folders;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;

/** Entries as lines of JSON, in a file and the one before it. One thread at a time uses it. */
record AuditFile(Path file, long maxBytes) {
  private static final int FORMAT = 1;

  void append(AuditEntry entry) throws IOException {
    if (Files.exists(file) && Files.size(file) >= maxBytes) {
      Folders.move(file, older());
    }
    JsonText line =
        new JsonText()
            .number("format", FORMAT)
            .text("id", entry.getId())
            .number("millis", entry.getMillis())
            .text("node", entry.getNode())
            .text("principal", entry.getPrincipal())
            .text("action", entry.getAction())
            .text("subject", entry.getSubject())
            .number("status", entry.getStatus())
            .json("refused", Boolean.toString(entry.getRefused()));
    try (RandomAccessFile out = new RandomAccessFile(file.toFile(), "rw")) {
      out.seek(Math.max(0, out.length() - 1));
      // A line that a crash cut short must not take this one with it.
      boolean torn = out.length() > 0 && out.read() != '\n';
      out.write(((torn ? "\n" : "") + line + "\n").getBytes(UTF_8));
    }
  }

  /** Skips lines that are damaged. */
  void read(Consumer<AuditEntry> reader) throws IOException {
    ObjectMapper mapper = new ObjectMapper();
    for (Path part : List.of(older(), file)) {
      if (Files.exists(part)) {
        new String(Files.readAllBytes(part), UTF_8)
            .lines()
            .map(line -> parse(mapper, line))
            .filter(json -> json.path("format").asInt() == FORMAT)
            .forEach(json -> reader.accept(entry(json)));
      }
    }
  }

  private Path older() {
    return file.resolveSibling(file.getFileName() + ".1");
  }

  private static JsonNode parse(ObjectMapper mapper, String line) {
    try {
      return mapper.readTree(line);
    } catch (JsonProcessingException damaged) {
      return mapper.missingNode();
    }
  }

  private static AuditEntry entry(JsonNode json) {
    return AuditEntry.newBuilder()
        .setId(json.path("id").asText())
        .setMillis(json.path("millis").asLong())
        .setNode(json.path("node").asText())
        .setPrincipal(json.path("principal").asText())
        .setAction(json.path("action").asText())
        .setSubject(json.path("subject").asText())
        .setStatus(json.path("status").asInt())
        .setRefused(json.path("refused").asBoolean())
        .build();
  }
}
