package io.orrery.deploy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.orrery.client.ClusterFile;
import io.orrery.engine.Access;
import io.orrery.engine.Engine;
import io.orrery.engine.Gate;
import io.orrery.model.Principal;
import io.orrery.proto.KeySignature;
import io.orrery.proto.api.Request;
import io.orrery.proto.api.Response;
import io.orrery.server.local.LocalCluster;
import io.orrery.server.local.LocalOptions;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class KeysCommandTest {
  private static final String FIRST = UpCommand.EMULATOR_KEY;

  @TempDir Path folder;

  @Test
  void aRevokedKeyStaysOutThoughTheClusterIsStartedWithItAgain() throws Exception {
    LocalOptions options = LocalOptions.in(folder).regions("west").nodes(1).key(FIRST).freePorts();
    String primary;
    try (LocalCluster cluster = LocalCluster.start(options)) {
      assertThat(run("keys", "list").out()).contains("primary", "configured").doesNotContain(FIRST);
      assertThat(run("keys", "revoke", "primary").err())
          .contains("the key that this command was given");
      assertThat(run("keys", "regenerate", "first").err()).contains("KEY must be primary");

      Engine node = cluster.node("west-1");
      Access before = node.access();
      primary = run("keys", "regenerate", "primary").out().strip();
      assertThat(setKeyThrough(node, before).getStatus())
          .as("at a node that is behind")
          .isEqualTo(401);
      assertThat(Files.getPosixFilePermissions(cluster.nodeFolder("west-1").resolve("node")))
          .hasSize(2);
      assertThat(ClusterFile.read(folder).key()).isEqualTo(primary).isNotEqualTo(FIRST);
      assertThat(run("status", "--key", FIRST).err()).contains("(401").doesNotContain(FIRST);
    }
    assertThat(CommandRun.of("keys", "recover", folder.resolve("nodes/west-1").toString()).out())
        .contains(primary);

    try (LocalCluster cluster = LocalCluster.start(options)) {
      assertThat(run("status", "--key", FIRST).err()).contains("(401");
      assertThat(ClusterFile.read(folder).key()).isEqualTo(primary);

      String secondary = run("keys", "regenerate", "secondary").out().strip();
      assertThat(run("keys", "revoke", "primary", "--key", secondary).out())
          .doesNotContain("primary");
      assertThat(run("status", "--key", FIRST).err()).contains("(401");
      assertThat(run("audit").out())
          .containsSubsequence("regenerate key", "regenerate key", "secondary key", "revoke key")
          .doesNotContain(FIRST, primary, secondary);
    }
  }

  @Test
  @Tag("extended")
  void aNodeThatIsDownIsReportedUntilItHasTheKeysAndTheAuditLogOutlivesANode() throws Exception {
    try (LocalCluster cluster =
        LocalCluster.start(LocalOptions.in(folder).regions("west").nodes(3).freePorts())) {
      assertThat(run("keys", "regenerate", "primary-readonly").exitCode()).isZero();
      cluster.stopNode("west-1");

      CommandRun partly = run("keys", "regenerate", "primary");
      assertThat(partly.exitCode()).isOne();
      assertThat(partly.err()).contains("may still accept an old one: west-1.");
      assertThat(partly.out().strip()).isEqualTo(ClusterFile.read(folder).key());
      assertThat(run("audit").out())
          .containsPattern("west-1 .* 200 +regenerate key +primary-readonly")
          .contains("missing: west-1");

      cluster.startNode("west-1").join();
      await().until(() -> run("keys", "list").exitCode() == 0);
    }
  }

  /** Asks with the first key, as a node would that has yet to hear of any later one. */
  private static Response setKeyThrough(Engine node, Access stale) {
    Engine behind =
        new Engine() {
          @Override
          public CompletableFuture<Response> execute(Request request, Entrance entrance) {
            return node.execute(request, entrance);
          }

          @Override
          public Access access() {
            return stale;
          }

          @Override
          public boolean dropsClients() {
            return false;
          }
        };
    Request.Builder request = Request.newBuilder();
    request.getAdminBuilder().getSetKeyBuilder().setSecret(KeySignature.newKey());
    return new Gate(() -> behind, Engine.Entrance.ACCOUNT, InstantSource.system())
        .execute(new Principal(stale.keys().keys().get(0), null), request.build())
        .join();
  }

  private CommandRun run(String... arguments) {
    return CommandRun.of(
        Stream.concat(Stream.of(arguments), Stream.of("--data", folder.toString()))
            .toArray(String[]::new));
  }
}
