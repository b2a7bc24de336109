package io.orrery.client;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.base.Preconditions.checkState;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Lists;
import io.orrery.proto.api.ConsistencyLevel;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One processor's items in the lease container: a plan, which the first instance writes and which
 * fixes the ranges and the start for all, and a lease for each range.
 */
final class LeaseStore {
  private static final int FORMAT = 1;
  private static final int MAX_READ_AT_ONCE = 1000;

  private final ChangeFeedProcessor.Options options;
  private final Container leases;
  private final List<ItemId> ids = new ArrayList<>();
  private final @Nullable Instant since;

  /** Creates whatever is missing, so it also finishes what an instance that crashed began. */
  LeaseStore(ChangeFeedProcessor.Options options) {
    this.options = options;
    this.leases = options.leases().inSession(new Session());
    ContainerInfo holder = leases.describe().execute();
    String source = options.source().describe().execute().rid();
    checkArgument(
        holder.keyPaths().equals(List.of("/id")) && !holder.rid().equals(source),
        "Leases need a container of their own, whose partition key is /id");
    String id = options.name() + "." + source;
    JsonNode plan = plan(id);
    checkState(
        plan.path("format").asInt() == FORMAT, "The leases of %s have an unknown format", id);
    checkArgument(
        plan.path("allVersions").asBoolean() == options.allVersions(),
        "The processor %s was started in the other mode; give this one another name",
        options.name());
    since = plan.has("since") ? Instant.ofEpochSecond(plan.path("since").asLong()) : null;
    for (JsonNode range : plan.path("ranges")) {
      String leaseId = id + "." + ids.size();
      ids.add(new ItemId(leaseId, Key.of(leaseId)));
      ObjectNode lease = item(leaseId).put("owner", "").put("claimant", "").put("beat", 0);
      leases.create(lease.setAll((ObjectNode) range).toString()).tolerating(409).execute();
    }
  }

  int size() {
    return ids.size();
  }

  /** The feed of a range, in a session of its own. */
  ChangeFeed feed(FeedRange range) {
    ChangeFeed feed = options.feed(range);
    return since == null ? feed : feed.since(since);
  }

  /** What this returns may be stale, so every change that follows from it has a condition. */
  List<Lease> list() {
    return Lists.partition(ids, MAX_READ_AT_ONCE).stream()
        .flatMap(some -> leases.readMany(some).consistency(ConsistencyLevel.EVENTUAL).stream())
        .map(Lease::parse)
        .sorted(Comparator.comparing(Lease::id))
        .toList();
  }

  /** Fails with 412 if the lease has changed since it was read. */
  Write take(Lease lease, String instance) {
    return patch(lease, beat().set("/owner", instance).set("/claimant", "")).ifMatch(lease.etag());
  }

  Write claim(Lease lease, String instance) {
    String unclaimed = ownedBy(lease.owner()) + " and c.claimant = ''";
    return patch(lease, Patch.create().set("/claimant", instance).onlyIf(unclaimed));
  }

  /** Fails with 412 if the lease has another owner than the one that it was read with. */
  Write renew(Lease lease, String continuation) {
    return patch(lease, checkpoint(lease, continuation));
  }

  /** Leaves the lease to its claimant, or to anyone. */
  Write release(Lease lease, String continuation) {
    return patch(
        lease, checkpoint(lease, continuation).move("/claimant", "/owner").set("/claimant", ""));
  }

  private JsonNode plan(String id) {
    ObjectNode plan = item(id).put("format", FORMAT).put("allVersions", options.allVersions());
    if (options.since() != null) {
      plan.put("since", options.since().getEpochSecond());
    }
    ArrayNode ranges = plan.putArray("ranges");
    for (FeedRange range : options.source().feedRanges().execute()) {
      // "Now" must be fixed once, or a range would lose what came before its first checkpoint.
      String start =
          options.fromNow()
              ? options.feed(range).fromNow().firstPage().execute().continuation()
              : "";
      ranges
          .addObject()
          .put("start", range.start())
          .put("end", range.end())
          .put("continuation", start);
    }
    leases.create(plan.toString()).tolerating(409).execute();
    // Unlike a read, a write sees another instance's plan at every consistency level.
    Item stored = leases.patch(id, Key.of(id), Patch.create().set("/ttl", -1)).execute().item();
    return Json.DEFAULT.tree(stored.content());
  }

  /** It outlives any time to live that the container has. */
  private static ObjectNode item(String id) {
    return Json.MAPPER.createObjectNode().put("id", id).put("ttl", -1);
  }

  private static Patch beat() {
    return Patch.create().increment("/beat", 1);
  }

  private static Patch checkpoint(Lease lease, String continuation) {
    return beat().set("/continuation", continuation).onlyIf(ownedBy(lease.owner()));
  }

  private static String ownedBy(String instance) {
    return "from c where c.owner = " + Json.MAPPER.getNodeFactory().textNode(instance);
  }

  /** Its condition is all that a write relies on, so a lost session is nothing to it. */
  private Write patch(Lease lease, Patch patch) {
    return leases
        .inSession(new Session())
        .patch(lease.id(), Key.of(lease.id()), patch)
        .timeout(options.leaseDuration().dividedBy(2));
  }
}
