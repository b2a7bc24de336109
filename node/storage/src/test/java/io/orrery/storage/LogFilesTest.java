package io.orrery.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.orrery.proto.log.Commit;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LogFilesTest {
  @Test
  void theFilesOfManySmallFlushesAreMergedAndLoseNothing(@TempDir Path folder) throws IOException {
    try (TestStore store = new TestStore(folder.resolve("store"))) {
      for (int flush = 0; flush < 18; flush++) {
        store.fill(2, 100);
        store.flush();
      }
      List<Commit> before = store.log();
      int files = tables(store);

      await()
          .untilAsserted(
              () -> {
                store.store.changeLog().mergeSmallFiles();
                assertThat(tables(store)).isLessThan(files - 9);
              });
      assertThat(store.log()).hasSize(36).isEqualTo(before);
    }
  }

  private static int tables(TestStore store) {
    return store.folder.toFile().list((folder, name) -> name.endsWith(".sst")).length;
  }
}
