package io.orrery.replication.partition;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.protobuf.ByteString;
import io.orrery.proto.log.Commit;
import io.orrery.proto.log.Item;
import io.orrery.proto.log.Mutation;
import io.orrery.proto.log.Proposal;
import io.orrery.proto.log.Step;
import io.orrery.replication.NodeResources;
import io.orrery.replication.raft.ReplicatedState;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PartitionStateTest {
  @TempDir Path folder;

  @Test
  void aReplicaThatHasGoneQuietFlushesItsWriteBuffers() throws IOException {
    String body = "{\"text\":\"" + "x".repeat(1 << 20) + "\"}";
    Mutation.Builder large =
        Mutation.newBuilder()
            .setId("a")
            .setItem(Item.newBuilder().setBody(ByteString.copyFromUtf8(body)));
    Proposal proposal =
        Proposal.newBuilder()
            .addSteps(
                Step.newBuilder().setCommit(Commit.newBuilder().setLsn(1).addMutations(large)))
            .build();
    try (NodeResources resources = new NodeResources(64 << 20);
        PartitionState state = new PartitionState(folder, resources, () -> {}, failure -> {})) {
      state.apply(new ReplicatedState.Entry(1, 1), proposal.toByteArray());

      state.flushIfIdle(0);
      state.flushIfIdle(TimeUnit.MINUTES.toNanos(1));

      await()
          .untilAsserted(
              () -> assertThat(folder.resolve("data")).isDirectoryContaining("glob:**.sst"));
    }
  }
}
