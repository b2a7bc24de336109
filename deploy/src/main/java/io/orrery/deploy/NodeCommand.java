package io.orrery.deploy;

import io.orrery.server.Node;
import io.orrery.server.config.NodeConfig;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.security.Security;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(name = "node", description = "Run one data node, gateway or witness.")
@SuppressWarnings("NullAway.Init") // picocli fills in the fields.
final class NodeCommand implements Callable<Integer> {
  @Spec CommandSpec spec;

  @Option(
      names = "--config",
      required = true,
      paramLabel = "FILE",
      description = "Its YAML file. ORRERY_* variables override the keys in it.")
  Path file;

  @Override
  public Integer call() throws IOException, ExecutionException {
    // A peer may come back on another address, and its old one may by then be another peer's.
    Security.setProperty("networkaddress.cache.ttl", "0");
    Security.setProperty("networkaddress.cache.negative.ttl", "1");
    NodeConfig config = NodeConfig.read(file, System.getenv());
    String name = config.self().getName();
    PrintWriter out = spec.commandLine().getOut();
    try (Node node = Node.start(config)) {
      out.printf(
          "%s listens for peers at %s, and waits for the cluster%n",
          name, config.self().getAddress());
      Serving.untilStopped(node::close, node.ready(), () -> out.println("Ready: " + name));
    }
    return 0;
  }
}
