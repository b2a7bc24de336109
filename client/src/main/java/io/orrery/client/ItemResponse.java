package io.orrery.client;

import io.orrery.proto.api.Response;

/** The answer to a read or a write of one item. */
public final class ItemResponse {
  private final Response response;
  private final Json json;

  ItemResponse(Response response, Json json) {
    this.response = response;
    this.json = json;
  }

  /** 200; 201 for a new item; 204 for a deletion; 304 when the ETag still matches. */
  public int status() {
    return response.getStatus();
  }

  /** In request units. */
  public double requestCharge() {
    return response.getRequestCharge();
  }

  public String etag() {
    return response.getEtag();
  }

  /** The position that the answer reflects, which another process can pass to its reads. */
  public String sessionToken() {
    return response.getSessionToken();
  }

  /** The region whose replica answered. */
  public String region() {
    return response.getRegion();
  }

  /** False after a deletion, a minimal write or a 304. */
  public boolean hasItem() {
    return !response.getBody().isEmpty();
  }

  public Item item() {
    if (!hasItem()) {
      throw new IllegalStateException("This answer (" + status() + ") carries no item");
    }
    return new Item(response.getBody(), json);
  }
}
