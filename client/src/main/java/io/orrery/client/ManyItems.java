package io.orrery.client;

import io.orrery.proto.api.Request;
import java.util.Collection;

/** Those of the items asked for that exist, in no particular order. */
public final class ManyItems extends DataFeed<ManyItems> {
  ManyItems(
      Transport transport, Call.Scope scope, Request.Builder request, Collection<ItemId> items) {
    super(transport, scope, request, paged -> paged.getReadManyBuilder().getPageBuilder());
    for (ItemId item : items) {
      request.getReadManyBuilder().addItemsBuilder().setId(item.id()).setKey(item.key().message());
    }
  }

  @Override
  ManyItems self() {
    return this;
  }
}
