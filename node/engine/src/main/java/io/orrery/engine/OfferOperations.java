package io.orrery.engine;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.orrery.control.Catalog;
import io.orrery.control.CatalogCache;
import io.orrery.control.ControlLink;
import io.orrery.control.Provisions;
import io.orrery.model.Provision;
import io.orrery.proto.api.Nothing;
import io.orrery.proto.api.OfferOperation;
import io.orrery.proto.api.Request;
import io.orrery.proto.api.Response;
import java.util.concurrent.CompletableFuture;

/**
 * Provisioned throughput. Only the control plane knows how much is stored, so it answers even
 * reads.
 */
final class OfferOperations {
  private final CatalogCache cache;
  private final ControlLink link;
  private final Routes routes;
  private final Router router;

  OfferOperations(CatalogCache cache, ControlLink link, Routes routes, Router router) {
    this.cache = cache;
    this.link = link;
    this.routes = routes;
    this.router = router;
  }

  CompletableFuture<Response> execute(Request request) {
    OfferOperation operation = request.getOffer();
    if (operation.hasList()) {
      return routes.refreshed(
          catalog ->
              completedFuture(
                  CatalogOperations.list(
                          Provisions.all(catalog),
                          operation.getList(),
                          Provision::number,
                          Provision::render)
                      .build()));
    }
    CompletableFuture<Response> changed =
        operation.hasReplace()
            ? link.call(request.toBuilder().setId(router.idOf(request)).build())
            : completedFuture(Response.newBuilder().setStatus(200).build());
    Request read =
        Request.newBuilder()
            .setTarget(request.getTarget())
            .setOffer(operation.toBuilder().setRead(Nothing.getDefaultInstance()))
            .build();
    return changed.thenCompose(
        answer ->
            answer.getStatus() == 200
                ? link.call(read).thenApply(found -> describe(read, found))
                : completedFuture(answer));
  }

  private Response describe(Request read, Response found) {
    if (found.getStatus() != 200) {
      return found;
    }
    Catalog catalog = cache.catalog();
    Provision provision = Provisions.require(catalog, read.getTarget(), read.getOffer().getRid());
    Response.Builder response =
        found.toBuilder().setBody(provision.render()).setEtag(provision.etag());
    response
        .getOfferBuilder()
        .setPending(
            Provisions.containers(catalog, provision)
                .anyMatch(container -> Provisions.needsSplit(catalog, container)));
    return response.build();
  }
}
