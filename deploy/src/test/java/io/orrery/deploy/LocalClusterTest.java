package io.orrery.deploy;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.orrery.client.ClusterFile;
import io.orrery.client.Container;
import io.orrery.client.ContainerSpec;
import io.orrery.client.Key;
import io.orrery.client.OrreryClient;
import io.orrery.proto.api.AccountRegion;
import io.orrery.proto.api.ConsistencyLevel;
import io.orrery.server.local.LocalCluster;
import io.orrery.server.local.LocalOptions;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The life of a local cluster, seen through the client. */
class LocalClusterTest {
  @TempDir Path folder;

  @Test
  void growsFromOneRegionAndResumesWhatItHasBecome() throws IOException {
    String key;
    try (LocalCluster cluster = LocalCluster.start(options().regions("west").nodes(1));
        OrreryClient client = connect()) {
      key = cluster.key();
      create(client).upsert(Map.of("id", "kept")).execute();
      assertThat(client.account().execute().getRegionsList())
          .map(AccountRegion::getEndpoint)
          .containsExactly(cluster.endpoint());

      client.admin().addRegion("east").execute();

      assertThat(cluster.nodeNames()).containsExactly("west-1", "east-1", "witness", "gateway");
      assertThat(ClusterFile.read(folder).regions())
          .containsExactly(
              new ClusterFile.Region("west", cluster.regionEndpoint("west")),
              new ClusterFile.Region("east", cluster.regionEndpoint("east")));
    }

    assertThatIllegalArgumentException()
        .isThrownBy(() -> LocalCluster.start(options().regions("west", "asia")))
        .withMessageContaining("holds a cluster with the regions west,east");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> LocalCluster.start(options().nodes(3)))
        .withMessageContaining("holds a cluster with --nodes 1");

    // On other ports, and with another level.
    try (LocalCluster cluster = LocalCluster.start(options().consistency(ConsistencyLevel.STRONG));
        OrreryClient client = connect()) {
      assertThat(cluster.key()).isEqualTo(key);
      assertThat(client.account().execute().getPolicy().getLevel())
          .isEqualTo(ConsistencyLevel.STRONG);
      assertThat(
              client
                  .container("d", "c")
                  .read("kept", Key.of("kept"))
                  .region("east")
                  .execute()
                  .region())
          .isEqualTo("east");
    }
  }

  @Test
  void anEndpointOutlivesTheNodeThatServesIt() throws Exception {
    try (LocalCluster cluster = LocalCluster.start(options().regions("west").nodes(3));
        OrreryClient client = connect()) {
      Container items = create(client);

      cluster.stopNode("west-1");
      assertThat(items.create(Map.of("id", "1")).region("west").execute().status()).isEqualTo(201);

      cluster.startNode("west-1").get(60, SECONDS);
      cluster.stopNode("west-2");
      assertThat(items.create(Map.of("id", "2")).region("west").execute().status()).isEqualTo(201);
      assertThat(items.items().stream()).hasSize(2);
    }
  }

  private LocalOptions options() throws IOException {
    return LocalOptions.in(folder).freePorts();
  }

  private OrreryClient connect() throws IOException {
    return OrreryClient.builder(ClusterFile.read(folder)).build();
  }

  private static Container create(OrreryClient client) {
    return client
        .createDatabase("d")
        .execute()
        .createContainer(ContainerSpec.of("c", "/id"))
        .execute();
  }
}
