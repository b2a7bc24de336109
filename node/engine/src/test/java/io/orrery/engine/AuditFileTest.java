package io.orrery.engine;

import static java.nio.file.StandardOpenOption.APPEND;
import static org.assertj.core.api.Assertions.assertThat;

import io.orrery.proto.api.AuditEntry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AuditFileTest {
  @TempDir Path folder;

  @Test
  void aTornLineOrALineBreakInANameCostsNoOtherEntry() throws IOException {
    AuditFile log = new AuditFile(folder.resolve("log"), 1 << 20);
    AuditEntry forging =
        AuditEntry.newBuilder().setSubject("\"}\n{\"format\":1,\"id\":\"é").setStatus(201).build();
    log.append(forging);
    Files.writeString(log.file(), "{\"format\":1,\"i", APPEND);
    log.append(at(2));

    assertThat(entries(log)).containsExactly(forging, at(2));
  }

  @Test
  void keepsTheFileBeforeAndNoMore() throws IOException {
    AuditFile log = new AuditFile(folder.resolve("log"), 1);
    for (int i = 0; i < 5; i++) {
      log.append(at(i));
    }

    assertThat(entries(log)).containsExactly(at(3), at(4));
  }

  private static AuditEntry at(long millis) {
    return AuditEntry.newBuilder().setMillis(millis).build();
  }

  private static List<AuditEntry> entries(AuditFile log) throws IOException {
    List<AuditEntry> entries = new ArrayList<>();
    log.read(entries::add);
    return entries;
  }
}
