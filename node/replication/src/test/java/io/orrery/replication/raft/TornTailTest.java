package io.orrery.replication.raft;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.CodedInputStream;
import io.orrery.replication.raft.TestGroup.Member;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Damages a segment that Ratis wrote, as a power loss or a bad disk would, and reopens it. */
class TornTailTest {
  private static final int SECTOR = 512;
  private static final String SEGMENT = "log_inprogress_0";
  private static final List<String> ENTRIES =
      List.of("a".repeat(3000), "b".repeat(3000), "c".repeat(3000));

  private static byte[] written;

  @TempDir Path folder;
  private final byte[] log = Arrays.copyOf(written, 1 << 16);

  @BeforeAll
  static void writeALog(@TempDir Path original) throws IOException {
    try (TestGroup group = new TestGroup(original, 1)) {
      Member only = group.leader();
      ENTRIES.forEach(entry -> only.propose(entry).join());
      written = Files.readAllBytes(only.logFolder().resolve(SEGMENT));
    }
  }

  @Test
  void aWriteWhoseEndNeverReachedTheDiskIsDropped() throws IOException {
    Arrays.fill(log, sectorInside(2), log.length, (byte) 0);

    try (TestGroup group = new TestGroup(folder, 1)) {
      Member only = group.leader();
      only.close();
      Files.write(only.logFolder().resolve(SEGMENT), log);
      only.open();

      group.leader().propose("d").join();
      group.awaitApplied(ENTRIES.get(0), ENTRIES.get(1), "d");
    }
  }

  @Test
  void aWriteWithAHoleIsDroppedWithWhatFollowsIt() throws IOException {
    int sector = sectorInside(1);
    Arrays.fill(log, sector, sector + SECTOR, (byte) 0);

    assertThat(repaired()).isEqualTo(Arrays.copyOf(written, endOf(0)));
  }

  @Test
  void aSoundLogIsLeftAlone() throws IOException {
    assertThat(repaired()).isEqualTo(log);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  void aChangedByteIsLeftAlone(int entry) throws IOException {
    log[sectorInside(entry)] ^= 1;

    assertThat(repaired()).isEqualTo(log);
  }

  @Test
  void aLengthThatReachesPastSyncedEntriesIsLeftForRatisToReport() throws IOException {
    log[endOf(0) + 1] = 0x7f;

    try (TestGroup group = new TestGroup(folder, 1)) {
      Member only = group.leader();
      only.close();
      Path segment = Files.write(only.logFolder().resolve(SEGMENT), log);

      assertThatThrownBy(only::open)
          .isInstanceOf(IOException.class)
          .rootCause()
          .hasMessageContaining("corrupted");
      assertThat(segment).hasBinaryContent(log);
    }
  }

  private byte[] repaired() throws IOException {
    Path segment = Files.write(folder.resolve(SEGMENT), log);
    TornTail.repair(folder);
    return Files.readAllBytes(segment);
  }

  private static int sectorInside(int entry) {
    return (textOf(entry) / SECTOR + 1) * SECTOR;
  }

  /** Found from the front: a length, that many bytes and a checksum, after the file's header. */
  private static int endOf(int entry) throws IOException {
    CodedInputStream input = CodedInputStream.newInstance(written);
    input.skipRawBytes("RaftLog1".length());
    while (input.getTotalBytesRead() < textOf(entry)) {
      input.skipRawBytes(input.readRawVarint32() + Integer.BYTES);
    }
    return input.getTotalBytesRead();
  }

  private static int textOf(int entry) {
    return new String(written, StandardCharsets.ISO_8859_1).indexOf(ENTRIES.get(entry));
  }
}
