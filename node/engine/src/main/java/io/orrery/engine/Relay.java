package io.orrery.engine;

import io.orrery.control.ControlAgent;
import io.orrery.model.Limits;
import io.orrery.model.OrreryException;
import io.orrery.proto.api.Request;
import io.orrery.proto.api.Response;
import io.orrery.proto.catalog.NodeInfo;
import io.orrery.proto.peer.Frame;
import io.orrery.replication.Monotonic;
import io.orrery.replication.net.PeerNetwork;
import io.orrery.replication.net.SimulatedLinks;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** Has a node of another region make a point read, just as it would for a client of its own. */
final class Relay {
  private static final long PATIENCE_NANOS = Limits.OPERATION_TIMEOUT.plusSeconds(1).toNanos();

  private final ControlAgent agent;
  private final PeerNetwork network;

  /** {@code regional} carries out a request as if it had come to this node's region's endpoint. */
  Relay(ControlAgent agent, Function<Request, CompletableFuture<Response>> regional) {
    this.agent = agent;
    network = agent.network();
    network.onCall(
        Frame.BodyCase.RELAYED_REQUEST,
        (from, frame) -> {
          long began = Monotonic.now();
          return regional
              .apply(frame.getRelayedRequest())
              .thenApply(
                  answer ->
                      Frame.newBuilder()
                          .setRelayedResponse(
                              answer.toBuilder().setRelayedNanos(Monotonic.now() - began)));
        });
  }

  CompletableFuture<Response> send(Request request) {
    if (!request.hasReadItem()) {
      throw OrreryException.badRequest("Only a point read can be relayed to a region.");
    }
    String node = nodeIn(request.getRelayTo());
    Frame.Builder call = Frame.newBuilder().setRelayedRequest(request.toBuilder().clearRelayTo());
    return network
        .call(node, call, PATIENCE_NANOS)
        .thenApply(Frame::getRelayedResponse)
        .exceptionally(
            silent -> OrreryException.unavailable(node + " is not answering.").toResponse());
  }

  private String nodeIn(String region) {
    List<NodeInfo> nodes = agent.cache().catalog().dataNodes(region);
    if (nodes.isEmpty()) {
      throw OrreryException.badRequest("There is no region '" + region + "'.");
    }
    return nodes.stream()
        .filter(node -> !SimulatedLinks.dropsClients(network.links().table(), node))
        .map(NodeInfo::getName)
        .filter(name -> !network.hungUp(name))
        .findFirst()
        .orElseThrow(() -> OrreryException.unavailable(region + " is not serving clients."));
  }
}
