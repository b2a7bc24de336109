package io.orrery.script;

import com.google.common.base.Splitter;
import com.google.common.primitives.Ints;
import com.google.protobuf.ByteString;
import io.orrery.model.OrreryException;
import io.orrery.proto.api.Page;
import io.orrery.proto.api.QueryOperation;
import io.orrery.proto.api.ReadFeed;
import io.orrery.proto.api.ReadItem;
import io.orrery.proto.api.Request;
import io.orrery.proto.api.Target;
import io.orrery.proto.api.WriteItem;
import java.util.List;
import java.util.Objects;

/**
 * What a script asks of its container. Whatever does not apply is empty.
 *
 * @param verb READ, FEED, QUERY, or a kind of write
 * @param text an item, or a query
 */
record Operation(
    String verb,
    String link,
    String text,
    String parameters,
    String etag,
    String pageSize,
    String continuation) {
  static final int PARTS = 7;

  private static final Splitter SEGMENTS = Splitter.on('/').omitEmptyStrings();
  private static final int CONTAINER_SEGMENTS = 4;

  static Operation of(Frame frame) {
    return new Operation(
        frame.text(0),
        frame.text(1),
        frame.text(2),
        frame.text(3),
        frame.text(4),
        frame.text(5),
        frame.text(6));
  }

  /** Throws a 400 for a link that is malformed or leads out of the scope. */
  Request toRequest(Scope scope) {
    boolean namesItem = verb.equals("READ") || verb.equals("REPLACE") || verb.equals("DELETE");
    List<String> path = SEGMENTS.splitToList(link);
    if (path.size() != CONTAINER_SEGMENTS + (namesItem ? 2 : 0)
        || (namesItem && !path.get(CONTAINER_SEGMENTS).equals("docs"))) {
      throw OrreryException.badRequest(
          "Invalid %s link: \"%s\".".formatted(namesItem ? "document" : "collection", link));
    }
    List<String> container = path.subList(0, CONTAINER_SEGMENTS);
    boolean bySelfLink = container.equals(SEGMENTS.splitToList(scope.selfLink()));
    if (!bySelfLink && !container.equals(SEGMENTS.splitToList(scope.altLink()))) {
      throw OrreryException.badRequest(
          "A script cannot reach outside its own collection, as \"" + link + "\" does.");
    }
    boolean byRid = namesItem && bySelfLink;
    Target.Builder target =
        Target.newBuilder()
            .setDatabase(byRid ? path.get(1) : scope.database())
            .setContainer(byRid ? path.get(3) : scope.container())
            .setByRid(byRid);
    String id = namesItem ? path.get(CONTAINER_SEGMENTS + 1) : "";
    return operation(id).setTarget(target).build();
  }

  private Request.Builder operation(String id) {
    Request.Builder request = Request.newBuilder();
    return switch (verb) {
      case "READ" -> request.setReadItem(ReadItem.newBuilder().setId(id).setIfNoneMatch(etag));
      case "FEED" -> request.setReadFeed(feed());
      case "QUERY" ->
          request.setQuery(
              QueryOperation.newBuilder()
                  .setText(text)
                  .setParameters(ByteString.copyFromUtf8(parameters))
                  .setScope(feed()));
      case "CREATE", "REPLACE", "UPSERT", "DELETE" ->
          request.setWriteItem(
              WriteItem.newBuilder()
                  .setKind(WriteItem.Kind.valueOf(verb))
                  .setId(id)
                  .setBody(ByteString.copyFromUtf8(text))
                  .setIfMatch(etag));
      default -> throw OrreryException.badRequest("There is no operation '" + verb + "'.");
    };
  }

  private ReadFeed.Builder feed() {
    int items = Objects.requireNonNullElse(Ints.tryParse(pageSize), 0);
    return ReadFeed.newBuilder()
        .setPage(Page.newBuilder().setMaxItems(items).setContinuation(continuation));
  }
}
