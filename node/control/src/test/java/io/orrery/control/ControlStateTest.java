package io.orrery.control;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.orrery.proto.catalog.CatalogChange;
import io.orrery.replication.raft.ReplicatedState;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ControlStateTest {
  @TempDir Path folder;

  @Test
  void restoresItsCheckpointButNotADamagedOne() throws IOException {
    CatalogChange first =
        CatalogChange.newBuilder().setWhole(true).setVersion(1).setAccountId("account").build();
    ControlState state = new ControlState(() -> {});
    state.apply(new ReplicatedState.Entry(1, 1), first.toByteArray());
    state.checkpoint(folder);

    ControlState restored = new ControlState(() -> {});
    restored.restore(folder);
    assertThat(restored.catalog().whole()).isEqualTo(first);

    Path file = folder.resolve("catalog");
    String bytes = Files.readString(file, StandardCharsets.ISO_8859_1);
    Files.writeString(file, bytes.replace("account", "accound"), StandardCharsets.ISO_8859_1);
    assertThatThrownBy(() -> restored.restore(folder)).hasMessageContaining("is damaged");
  }
}
