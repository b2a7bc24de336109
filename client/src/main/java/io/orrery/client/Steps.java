package io.orrery.client;

import static com.google.common.base.Preconditions.checkArgument;

import io.orrery.proto.api.ReadItem;
import io.orrery.proto.api.Request;
import io.orrery.proto.api.Response;
import io.orrery.proto.api.Target;
import io.orrery.proto.api.WriteItem;

/** Reads and writes as the parts of a batch, transactional or bulk. */
final class Steps {
  private Steps() {}

  /** Refuses the options that a part cannot have by itself, rather than ignore them. */
  static WriteItem of(Operation<ItemResponse> operation, Target container) {
    Request.Builder request = operation.request;
    checkArgument(request.getTarget().equals(container), "The operation is on another container");
    checkArgument(
        operation.region == null && request.getSessionToken().isEmpty(),
        "An operation in a batch cannot have a region or a session token of its own");
    if (request.hasReadItem()) {
      ReadItem read = request.getReadItem();
      return WriteItem.newBuilder()
          .setKind(WriteItem.Kind.READ)
          .setId(read.getId())
          .setKey(read.getKey())
          .setIfNoneMatch(read.getIfNoneMatch())
          .build();
    }
    WriteItem write = request.getWriteItem();
    checkArgument(
        write.getPreTriggersCount() + write.getPostTriggersCount() == 0,
        "An operation in a batch cannot run triggers");
    return write;
  }

  /** One part's answer, with what the answer to the whole says of them all. */
  static ItemResponse answer(Response whole, Response part, Json json) {
    return new ItemResponse(
        part.toBuilder()
            .setSessionToken(whole.getSessionToken())
            .setRegion(whole.getRegion())
            .build(),
        json);
  }
}
