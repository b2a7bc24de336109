package io.orrery.server;

import io.netty.channel.EventLoopGroup;
import io.orrery.api.console.ConsoleApi;
import io.orrery.engine.Engine;
import io.orrery.model.Admission;
import io.orrery.server.config.EndpointAddress;
import io.orrery.server.listener.ClientListener;
import io.orrery.server.listener.ListenerSettings;
import io.orrery.server.secrets.Identity;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/** A process's listeners for clients, one for each endpoint that it serves. */
public final class ClientPorts implements AutoCloseable {

  private static final Duration DRAIN_LIMIT = Duration.ofSeconds(5);

  private final InetAddress bind;
  private final Identity certificate;
  private final boolean insecureHttp;

  private final Supplier<Map<String, EndpointAddress>> advertised;
  private final EventLoopGroup eventLoops;
  private final Admission admission = Admission.forThisProcess();
  private final Map<String, ClientListener> listeners = new ConcurrentHashMap<>();

  public ClientPorts(
      InetAddress bind,
      Identity certificate,
      boolean insecureHttp,
      Supplier<Map<String, EndpointAddress>> advertised,
      EventLoopGroup eventLoops) {
    this.bind = bind;
    this.certificate = certificate;
    this.insecureHttp = insecureHttp;

    this.advertised = advertised;
    this.eventLoops = eventLoops;
  }

  /** The place is a region, or {@link EndpointAddress#ACCOUNT}. */
  public void open(String place, int port, Supplier<Engine> engine) throws IOException {
    listeners.put(
        place,
        ClientListener.start(
            new ListenerSettings(
                new InetSocketAddress(bind, port),
                certificate.certificate(),
                certificate.privateKey(),
                insecureHttp,
                engine,
                place.equals(EndpointAddress.ACCOUNT)
                    ? Engine.Entrance.ACCOUNT
                    : Engine.Entrance.REGION,
                new AdvertisedEndpoints(place, port, advertised),
                admission,
                eventLoops)));
  }

  /** The console at a place that is open. */
  public ConsoleApi console(String place) {
    return Objects.requireNonNull(listeners.get(place), place).console();
  }

  /** Answers the requests under way first. */
  public void close(String place) {
    ClientListener listener = listeners.remove(place);
    if (listener != null) {
      listener.drain(DRAIN_LIMIT);
      listener.close();
    }
  }

  @Override
  public void close() {
    Parallel.run(List.copyOf(listeners.keySet()), this::close);
  }
}
