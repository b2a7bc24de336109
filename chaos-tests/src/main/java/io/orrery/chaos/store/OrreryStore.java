package io.orrery.chaos.store;

import io.orrery.chaos.cluster.Cluster;
import io.orrery.chaos.history.Outcome;
import io.orrery.client.ClusterFile;
import io.orrery.client.Container;
import io.orrery.client.ItemFeed;
import io.orrery.client.ItemResponse;
import io.orrery.client.Key;
import io.orrery.client.OrreryClient;
import io.orrery.client.OrreryException;
import io.orrery.client.Read;
import io.orrery.client.Session;
import io.orrery.client.SessionLostException;
import io.orrery.client.Write;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Orrery's own Java client. */
public final class OrreryStore implements Store {
  /** A client that knows only one node of its region. */
  private record Door(OrreryClient client, String region) {}

  private final OrreryClient client;
  private final Map<String, Door> doors = new HashMap<>();
  private final Map<Integer, Container> sessions = new ConcurrentHashMap<>();

  public OrreryStore(Cluster cluster) {
    ClusterFile file = cluster.file();
    client = OrreryClient.builder(file).timeout(TIMEOUT).build();
    for (Map.Entry<String, String> door : cluster.sideDoors().entrySet()) {
      ClusterFile direct =
          new ClusterFile(door.getValue(), file.key(), file.caCertificate(), List.of());
      doors.put(
          door.getKey(),
          new Door(
              OrreryClient.builder(direct).timeout(TIMEOUT).build(),
              cluster.topology().regionOf(door.getKey()).name()));
    }
  }

  @Override
  public Reply call(Call call) {
    Door door = doors.get(call.region());
    return door == null
        ? call(client, call)
        : call(
            door.client(), new Call(call.session(), call.kind(), door.region(), call.document()));
  }

  private Reply call(OrreryClient through, Call call) {
    Container container =
        sessions.computeIfAbsent(
            call.session(), id -> through.container(DATABASE, CONTAINER).inSession(new Session()));
    Document document = call.document();
    try {
      return switch (call.kind()) {
        case READ -> read(container.read(document.id(), Key.of(document.partition())), call);
        case READ_ALL -> readAll(container.items().key(Key.of(document.partition())), call);
        case CREATE -> write(container.create(document), call);
        case UPSERT -> write(container.upsert(document), call);
        case REPLACE -> write(container.replace(document.id(), document), call);
      };
    } catch (OrreryException e) {
      boolean lost = e instanceof SessionLostException;
      if (lost) {
        sessions.remove(call.session());
      }
      if (!e.outcomeUnknown() && Reply.reportsOnItem(e.status(), e.subStatus())) {
        return Reply.aboutItem(call, e.status(), call.kind().writes() ? "" : call.region());
      }
      Outcome outcome = e.outcomeUnknown() ? Outcome.UNKNOWN : Outcome.FAILED;
      return Reply.problem(outcome, call.region(), String.valueOf(e.getMessage()), lost);
    }
  }

  private static Reply read(Read read, Call call) {
    return reply(read.region(call.region()).execute());
  }

  private static Reply readAll(ItemFeed feed, Call call) {
    var page = feed.region(call.region()).pageSize(-1).firstPage().execute();
    return page.hasMore()
        ? Reply.problem(Outcome.FAILED, page.region(), "more than one page", false)
        : Reply.ok(
            page.items().stream().map(item -> item.as(Document.class)).toList(), page.region());
  }

  private static Reply write(Write write, Call call) {
    String etag = call.document().etag();
    if (etag != null) {
      write.ifMatch(etag);
    }
    if (!call.region().isEmpty()) {
      write.region(call.region());
    }
    return reply(write.execute());
  }

  private static Reply reply(ItemResponse response) {
    return Reply.ok(List.of(response.item().as(Document.class)), response.region());
  }

  @Override
  public void close() {
    client.close();
    doors.values().forEach(door -> door.client().close());
  }
}
