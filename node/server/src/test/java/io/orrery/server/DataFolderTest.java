package io.orrery.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DataFolderTest {
  private static final Parallel.Step NO_OBJECTION = () -> {};
  private static final Parallel.Step OBJECTION =
      () -> {
        throw new IOException("no");
      };

  @TempDir Path folder;

  @Test
  void hasOneHolderAtATime() throws IOException {
    try (DataFolder held = DataFolder.lock(folder, NO_OBJECTION)) {
      assertThatIOException()
          .isThrownBy(() -> DataFolder.lock(folder.resolve("."), NO_OBJECTION))
          .withMessageContaining("in use");
    }
    DataFolder.lock(folder, NO_OBJECTION).close();
  }

  @Test
  void aNewerFormatIsRefusedAndLeftAlone() throws IOException {
    Path format = Files.writeString(folder.resolve(DataFolder.FORMAT_FILE), "2\n");

    assertThatIOException()
        .isThrownBy(() -> DataFolder.lock(folder, NO_OBJECTION))
        .withMessageContaining("written by a newer Orrery");
    assertThat(folder.toFile().list()).containsExactly(DataFolder.FORMAT_FILE);
    assertThat(format).hasContent("2");
  }

  @Test
  void aRefusalNeitherCreatesTheFolderNorKeepsItsLock() throws IOException {
    Path fresh = folder.resolve("fresh");
    assertThatIOException().isThrownBy(() -> DataFolder.lock(fresh, OBJECTION));
    assertThat(fresh).doesNotExist();

    DataFolder.lock(fresh, NO_OBJECTION).close();
    assertThatIOException().isThrownBy(() -> DataFolder.lock(fresh, OBJECTION)).withMessage("no");
    DataFolder.lock(fresh, NO_OBJECTION).close();
  }
}
