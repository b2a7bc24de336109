package io.orrery.script;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.protobuf.ByteString;
import io.orrery.model.OrreryException;
import io.orrery.proto.api.Page;
import io.orrery.proto.api.Request;
import io.orrery.proto.api.Response;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;

/** Records every request, creates items and pages through them, and finds nothing else. */
final class MapStore implements Store {
  private static final ObjectMapper JSON = new ObjectMapper();

  final List<Request> requests = new ArrayList<>();
  final NavigableMap<String, ByteString> items = new TreeMap<>();

  Scope scope() {
    return new Scope("shop", "orders", "dbs/D==/colls/C=/", this);
  }

  @Override
  public Response execute(Request request) {
    requests.add(request);
    if (request.hasReadFeed()) {
      return page(request.getReadFeed().getPage());
    }
    if (request.hasReadItem() && !request.getReadItem().getIfNoneMatch().isEmpty()) {
      return Response.newBuilder().setStatus(304).build();
    }
    if (request.hasWriteItem() && request.getWriteItem().getId().isEmpty()) {
      return create(request.getWriteItem().getBody());
    }
    return OrreryException.notFound("No such item.").toResponse();
  }

  Response create(ByteString item) {
    try {
      return items.putIfAbsent(JSON.readTree(item.newInput()).path("id").asText(), item) == null
          ? Response.newBuilder().setStatus(201).setBody(item).build()
          : OrreryException.conflict("The id is taken.").toResponse();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private Response page(Page page) {
    Response.Builder response = Response.newBuilder().setStatus(200);
    String last = page.getContinuation();
    while (items.higherKey(last) != null && response.getItemsCount() < page.getMaxItems()) {
      last = items.higherKey(last);
      response.addItems(items.get(last));
    }
    return response.setContinuation(items.higherKey(last) == null ? "" : last).build();
  }
}
