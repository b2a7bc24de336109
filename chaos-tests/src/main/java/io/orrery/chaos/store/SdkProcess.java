package io.orrery.chaos.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.azure.cosmos.CosmosAsyncContainer;
import com.azure.cosmos.CosmosClientBuilder;
import com.azure.cosmos.CosmosException;
import com.azure.cosmos.models.PartitionKey;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.google.common.base.Joiner;
import com.google.common.base.Throwables;
import io.orrery.chaos.history.Outcome;
import io.orrery.client.ClusterFile;
import io.orrery.proto.SessionToken;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

/**
 * The far side of {@link SdkStore}: one SDK client for each region, which prefers that region. A
 * session carries its token from client to client, as an application's tiers would.
 */
final class SdkProcess {
  /** The SDK reports its own failures, such as a broken connection, with sub-statuses from here. */
  private static final int FIRST_CLIENT_SUB_STATUS = 10_000;

  /** The statuses by which the server says that a write was not applied. */
  private static final Set<Integer> NOT_APPLIED = Set.of(400, 401, 403, 404, 429, 449, 503, 507);

  private final List<String> regions;
  private final List<CosmosAsyncContainer> containers = new ArrayList<>();

  /** By session and range. A session stays in one partition, but that may split. */
  private final Map<Integer, Map<String, SessionToken>> tokens = new ConcurrentHashMap<>();

  private SdkProcess(ClusterFile cluster, boolean direct) {
    regions = cluster.regions().stream().map(ClusterFile.Region::name).toList();
    for (int index = 0; index < regions.size(); index++) {
      List<String> preferred = new ArrayList<>(regions);
      Collections.rotate(preferred, -index);
      CosmosClientBuilder builder = new CosmosClientBuilder();
      CosmosAsyncContainer container =
          (direct ? builder : builder.gatewayMode())
              .endpoint(cluster.endpoint())
              .key(cluster.key())
              .preferredRegions(preferred)
              .contentResponseOnWriteEnabled(true)
              .buildAsyncClient()
              .getDatabase(Store.DATABASE)
              .getContainer(Store.CONTAINER);
      // The first call is slow, and would otherwise time out in the history.
      container
          .readItem(Document.PROBE, new PartitionKey("p0"), Document.class)
          .block(Duration.ofMinutes(1));
      containers.add(container);
    }
  }

  public static void main(String[] arguments) throws IOException {
    SdkProcess sdk =
        new SdkProcess(ClusterFile.read(Path.of(arguments[0])), Boolean.parseBoolean(arguments[1]));
    System.out.println(SdkStore.READY);
    BufferedReader calls = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    for (String line = calls.readLine(); line != null; line = calls.readLine()) {
      Call call = SdkStore.JSON.readValue(line, Call.class);
      Mono.defer(() -> sdk.send(call))
          .single()
          .timeout(Store.TIMEOUT)
          .map(response -> sdk.success(call, response))
          .onErrorResume(failure -> Mono.just(sdk.failure(call, failure)))
          .subscribe(reply -> print(new SdkStore.Answer(call.session(), reply)), SdkProcess::crash);
    }
    System.exit(0);
  }

  /** A call that is never answered would otherwise hold its worker for minutes, and not say why. */
  private static void crash(Throwable failure) {
    System.err.print(Throwables.getStackTraceAsString(failure));
    System.exit(1);
  }

  private static void print(SdkStore.Answer answer) {
    try {
      System.out.println(SdkStore.JSON.writeValueAsString(answer));
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }

  private Mono<SdkRequests.Result> send(Call call) {
    int index = call.kind().writes() ? call.session() : regions.indexOf(call.region());
    Map<String, SessionToken> seen = tokens.get(call.session());
    return new SdkRequests(
            containers.get(index % containers.size()),
            call,
            seen == null ? null : Joiner.on(',').join(seen.values()))
        .send();
  }

  private Reply success(Call call, SdkRequests.Result result) {
    observe(call, result.sessionToken());
    return result.reply();
  }

  private Reply failure(Call call, Throwable failure) {
    Outcome doubt = call.kind().writes() ? Outcome.UNKNOWN : Outcome.FAILED;
    if (!(failure instanceof CosmosException refusal)) {
      return Reply.problem(doubt, "", failure.getClass().getSimpleName(), false);
    }
    int status = refusal.getStatusCode();
    int subStatus = refusal.getSubStatusCode();
    String region = SdkRequests.region(refusal.getResponseHeaders());
    if (Reply.reportsOnItem(status, subStatus)) {
      observe(call, refusal.getResponseHeaders().get("x-ms-session-token"));
      return Reply.aboutItem(call, status, region).notingLostSession(refusal.getResponseHeaders());
    }
    boolean certain = NOT_APPLIED.contains(status) && subStatus < FIRST_CLIENT_SUB_STATUS;
    return Reply.problem(certain ? Outcome.FAILED : doubt, region, status + "/" + subStatus, false);
  }

  private void observe(Call call, @Nullable String header) {
    if (header != null) {
      SessionToken.parseAll(header)
          .forEach(
              token ->
                  tokens
                      .computeIfAbsent(call.session(), session -> new ConcurrentHashMap<>())
                      .merge(token.rangeId(), token, SessionToken::merge));
    }
  }
}
