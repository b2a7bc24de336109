package io.orrery.client;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.common.net.HostAndPort;
import io.orrery.proto.api.Account;
import io.orrery.proto.api.AccountRegion;
import io.orrery.proto.api.Response;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Discovers the account's regions and keeps the routes to them fresh. Confined to the event loop.
 */
final class Router {
  private static final long REFRESH_EVERY = SECONDS.toNanos(5);
  private static final long REFRESH_AT_MOST_EVERY = MILLISECONDS.toNanos(100);

  private final Function<String, Endpoint> connector;
  private final List<String> preferredRegions;
  private final Map<HostAndPort, Endpoint> endpoints = new LinkedHashMap<>();
  private final List<Endpoint> accountEndpoints = new ArrayList<>();

  /** Keeps the regions that have left the account too: a pinned call may still ask for them. */
  private final Map<String, Endpoint> regions = new LinkedHashMap<>();

  private Routes routes;
  private boolean discovered;
  private boolean reached;
  private boolean multiWrite;
  private boolean refreshWanted;
  private long refreshedNanos = System.nanoTime();
  private long learnedNanos = refreshedNanos;

  Router(Settings settings, Function<String, Endpoint> connector) {
    this.connector = connector;
    this.preferredRegions = settings.preferredRegions();
    settings.endpoints().forEach(url -> accountEndpoints.add(endpoint(url)));
    settings.knownRegions().forEach(known -> regions.put(known.name(), endpoint(known.endpoint())));
    List<Endpoint> all = inOrder(accountEndpoints, regions.values());
    routes = new Routes(all, all, all);
  }

  /** The same object for as long as the routes stay the same. */
  Routes routes() {
    return routes;
  }

  boolean isDiscovered() {
    return discovered;
  }

  boolean isMultiWrite() {
    return multiWrite;
  }

  /** Whether any endpoint has ever answered. */
  boolean hasReachedCluster() {
    return reached;
  }

  void noteReached() {
    reached = true;
  }

  @Nullable Endpoint region(String name) {
    return regions.get(name);
  }

  Collection<String> regionNames() {
    return regions.keySet();
  }

  void refreshSoon() {
    refreshWanted = true;
  }

  /** Takes in the answer to a read of the account that was sent at {@code askedNanos}. */
  void learn(Response response, long askedNanos) {
    if (!response.hasAccount() || (discovered && askedNanos - learnedNanos < 0)) {
      return;
    }
    learnedNanos = askedNanos;
    Account account = response.getAccount();
    multiWrite = account.getPolicy().getMultiWrite();
    Map<String, Endpoint> serving = new LinkedHashMap<>();
    for (AccountRegion region : account.getRegionsList()) {
      Endpoint endpoint = advertised(region);
      if (endpoint != null) {
        serving.put(region.getName(), endpoint);
      }
    }
    regions.putAll(serving);
    List<Endpoint> preferred =
        preferredRegions.stream().map(serving::get).filter(Objects::nonNull).toList();
    List<Endpoint> writes =
        inOrder(
            Stream.ofNullable(serving.get(account.getWriteRegion())).toList(), accountEndpoints);
    List<Endpoint> reads = inOrder(inOrder(preferred, writes), serving.values());
    Routes next =
        new Routes(reads, multiWrite ? reads : writes, inOrder(accountEndpoints, serving.values()));
    if (!next.equals(routes)) {
      routes = next;
    }
    discovered = true;
  }

  void sweep(long nowNanos) {
    List.copyOf(endpoints.values()).forEach(endpoint -> endpoint.sweep(nowNanos));
    long age = nowNanos - refreshedNanos;
    if (!discovered) {
      refreshedNanos = nowNanos;
    } else if (age > (refreshWanted ? REFRESH_AT_MOST_EVERY : REFRESH_EVERY)) {
      refreshWanted = false;
      refreshedNanos = nowNanos;
      Routes.choose(routes.lookups(), 0).readAccount(nowNanos, answer -> learn(answer, nowNanos));
    }
  }

  void close() {
    discovered = false;
    List.copyOf(endpoints.values()).forEach(Endpoint::close);
    endpoints.clear();
  }

  /** Null if the URL is of no use to this client; the account endpoint then serves instead. */
  private @Nullable Endpoint advertised(AccountRegion region) {
    try {
      return endpoint(region.getEndpoint());
    } catch (IllegalArgumentException unusable) {
      return null;
    }
  }

  private Endpoint endpoint(String url) {
    return endpoints.computeIfAbsent(Endpoint.address(url), address -> connector.apply(url));
  }

  private static List<Endpoint> inOrder(Collection<Endpoint> first, Collection<Endpoint> then) {
    return Stream.concat(first.stream(), then.stream()).distinct().toList();
  }
}
