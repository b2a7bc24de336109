package io.orrery.chaos.store;

import com.azure.cosmos.CosmosAsyncContainer;
import com.azure.cosmos.CosmosException;
import com.azure.cosmos.models.CosmosBatch;
import com.azure.cosmos.models.CosmosBatchItemRequestOptions;
import com.azure.cosmos.models.CosmosBatchRequestOptions;
import com.azure.cosmos.models.CosmosChangeFeedRequestOptions;
import com.azure.cosmos.models.CosmosItemRequestOptions;
import com.azure.cosmos.models.CosmosItemResponse;
import com.azure.cosmos.models.CosmosPatchOperations;
import com.azure.cosmos.models.CosmosQueryRequestOptions;
import com.azure.cosmos.models.CosmosStoredProcedureProperties;
import com.azure.cosmos.models.CosmosStoredProcedureRequestOptions;
import com.azure.cosmos.models.FeedRange;
import com.azure.cosmos.models.PartitionKey;
import com.fasterxml.jackson.databind.JsonNode;
import io.orrery.chaos.history.Outcome;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

/** One call in the official SDK's terms. */
record SdkRequests(CosmosAsyncContainer container, Call call, @Nullable String sessionToken) {
  private static final int PAGE_SIZE = 1000;

  /** What the SDK gave back without throwing. */
  record Result(Reply reply, @Nullable String sessionToken) {}

  Mono<Result> send() {
    Document document = call.document();
    CosmosItemRequestOptions options = new CosmosItemRequestOptions().setSessionToken(sessionToken);
    if (document.etag() != null) {
      options.setIfMatchETag(document.etag());
    }
    return switch (call.kind()) {
      case READ -> item(container.readItem(document.id(), key(), options, Document.class));
      case CREATE -> item(container.createItem(document, key(), options));
      case UPSERT -> item(container.upsertItem(document, key(), options));
      case REPLACE -> item(container.replaceItem(document, document.id(), key(), options));
      case READ_ALL -> query("SELECT * FROM c");
      case READ_ACCOUNTS -> query(Transfer.BALANCES);
      case READ_CHANGES -> changes();
      case TRANSFER_BY_REPLACE, TRANSFER_BY_PATCH -> batch();
      case TRANSFER_BY_PROCEDURE -> runProcedure();
      case INSTALL_PROCEDURE -> installProcedure();
    };
  }

  static String region(Map<String, String> headers) {
    String inDirectMode = headers.getOrDefault("x-ms-database-account-id", "");
    return headers.getOrDefault("x-orrery-region", inDirectMode);
  }

  private PartitionKey key() {
    return new PartitionKey(call.document().partition());
  }

  private static Mono<Result> item(Mono<CosmosItemResponse<Document>> sent) {
    return sent.map(
        response ->
            new Result(
                Reply.ok(List.of(response.getItem()), region(response.getResponseHeaders()))
                    .notingLostSession(response.getResponseHeaders()),
                response.getSessionToken()));
  }

  private Mono<Result> query(String sql) {
    CosmosQueryRequestOptions options =
        new CosmosQueryRequestOptions().setPartitionKey(key()).setSessionToken(sessionToken);
    return container
        .queryItems(sql, options, Document.class)
        .byPage(PAGE_SIZE)
        .next()
        .map(
            page ->
                new Result(
                    Reply.snapshot(
                        page.getResults(),
                        page.getContinuationToken() != null,
                        region(page.getResponseHeaders())),
                    page.getSessionToken()));
  }

  private Mono<Result> changes() {
    CosmosChangeFeedRequestOptions options =
        call.continuation().isEmpty()
            ? CosmosChangeFeedRequestOptions.createForProcessingFromNow(
                    FeedRange.forLogicalPartition(key()))
                .allVersionsAndDeletes()
            : CosmosChangeFeedRequestOptions.createForProcessingFromContinuation(
                call.continuation());
    return container
        .queryChangeFeed(
            options.setMaxItemCount(PAGE_SIZE).setMaxPrefetchPageCount(1), JsonNode.class)
        .byPage()
        .next()
        .map(
            page -> {
              List<Document> versions =
                  page.getResults().stream()
                      .map(
                          change ->
                              SdkStore.JSON.convertValue(change.get("current"), Document.class))
                      .toList();
              String region = region(page.getResponseHeaders());
              return new Result(Reply.changes(versions, region, page.getContinuationToken()), null);
            });
  }

  private Mono<Result> batch() {
    CosmosBatch batch = CosmosBatch.createCosmosBatch(key());
    batch.createItemOperation(call.document());
    Transfer transfer = Transfer.of(call.document().value());
    for (Document account : call.accounts()) {
      if (call.kind() == Call.Kind.TRANSFER_BY_PATCH) {
        batch.patchItemOperation(
            account.id(),
            CosmosPatchOperations.create()
                .increment("/balance", transfer.effectOn(account.id()))
                .set("/value", transfer.value()));
      } else if (account.etag() == null) {
        batch.createItemOperation(account);
      } else {
        batch.replaceItemOperation(
            account.id(),
            account,
            new CosmosBatchItemRequestOptions().setIfMatchETag(account.etag()));
      }
    }
    return container
        .executeCosmosBatch(batch, new CosmosBatchRequestOptions().setSessionToken(sessionToken))
        .map(
            response -> {
              String region = region(response.getResponseHeaders());
              int status = response.getStatusCode();
              Reply reply =
                  response.isSuccessStatusCode()
                      ? Reply.ok(List.of(), region)
                      : Reply.reportsOnItem(status, response.getSubStatusCode())
                          ? Reply.aboutItem(call, status, region)
                          : Reply.problem(Outcome.UNKNOWN, region, "status " + status, false);
              return new Result(reply, response.getSessionToken());
            });
  }

  private Mono<Result> runProcedure() {
    Document receipt = call.document();
    return container
        .getScripts()
        .getStoredProcedure(Transfer.PROCEDURE)
        .execute(
            List.of(Transfer.of(receipt.value()).arguments(receipt)),
            new CosmosStoredProcedureRequestOptions()
                .setPartitionKey(key())
                .setSessionToken(sessionToken))
        .map(response -> new Result(Reply.ok(List.of(), ""), response.getSessionToken()));
  }

  private Mono<Result> installProcedure() {
    return container
        .getScripts()
        .createStoredProcedure(
            new CosmosStoredProcedureProperties(Transfer.PROCEDURE, Transfer.PROCEDURE_BODY))
        .then()
        .onErrorComplete(
            failure -> failure instanceof CosmosException refusal && refusal.getStatusCode() == 409)
        .thenReturn(new Result(Reply.ok(List.of(), ""), null));
  }
}
