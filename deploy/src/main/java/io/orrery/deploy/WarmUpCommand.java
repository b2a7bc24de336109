package io.orrery.deploy;

import io.orrery.client.ClusterFile;
import io.orrery.client.Container;
import io.orrery.client.ContainerSpec;
import io.orrery.client.Key;
import io.orrery.client.OrreryClient;
import io.orrery.server.Node;
import io.orrery.server.Ports;
import io.orrery.server.config.NodeConfig;
import io.orrery.server.local.LocalCluster;
import io.orrery.server.local.LocalOptions;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import picocli.CommandLine.Command;

/**
 * Does a little of everything in a scratch folder. The start script has the JVM archive the classes
 * that this loads, so that later starts map them instead of parsing and verifying them.
 */
@Command(
    name = "warm-up",
    description = "Make later starts faster. Run it once after unpacking, or after changing Java.")
final class WarmUpCommand implements Callable<Integer> {
  private static final int PATIENCE_SECONDS = 60;

  @Override
  public Integer call() throws Exception {
    try (ScratchFolder scratch = new ScratchFolder("orrery-warm-up")) {
      useCluster(scratch.path().resolve("cluster"));
      useNode(scratch.path().resolve("node.yaml"));
    }
    return 0;
  }

  private static void useCluster(Path folder) throws IOException {
    LocalOptions options = LocalOptions.in(folder).regions("west", "east").nodes(2).freePorts();
    try (LocalCluster cluster = LocalCluster.start(options);
        OrreryClient client = OrreryClient.builder(ClusterFile.read(cluster.folder())).build()) {
      Container items =
          client
              .createDatabase("warm-up")
              .execute()
              .createContainerIfAbsent(ContainerSpec.of("items", "/id"))
              .execute();
      items.upsert(Map.of("id", "1")).execute();
      items.read("1", Key.of("1")).region("east").execute();
      items.items().firstPage().execute();
      Orrery.commandLine()
          .setOut(new PrintWriter(Writer.nullWriter()))
          .execute("status", "--json", "--data", folder.toString());
    }
  }

  private static void useNode(Path file) throws Exception {
    Files.writeString(
        file,
        "{name: one, data: node, seeds: {west: {one: '127.0.0.1:%s'}}}"
            .formatted(Ports.freeBlock(1)));
    try (Node node = Node.start(NodeConfig.read(file, Map.of()))) {
      node.ready().get(PATIENCE_SECONDS, TimeUnit.SECONDS);
    }
  }
}
