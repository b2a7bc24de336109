package io.orrery.model;

import static io.orrery.model.OrreryException.badRequest;

import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.JsonNode;
import com.google.protobuf.ByteString;
import io.orrery.proto.api.QueryOperation;

/** The body of a query request in Cosmos DB's REST API. */
public final class QueryBody {
  private static final String SUBJECT = "The query";

  private QueryBody() {}

  public static QueryOperation.Builder parse(ByteString json) {
    JsonNode body = JsonInput.tree(SUBJECT, json, JsonToken.START_OBJECT);
    if (!body.path("query").isTextual()) {
      throw badRequest("The body must hold the query's text, as in {\"query\": \"SELECT 1\"}.");
    }
    QueryOperation.Builder query = QueryOperation.newBuilder().setText(body.get("query").asText());
    if (body.hasNonNull("parameters")) {
      query.setParameters(ByteString.copyFromUtf8(body.get("parameters").toString()));
    }
    if (body.hasNonNull("resumeFilter")) {
      query.setResumeFilter(body.get("resumeFilter").toString());
    }
    return query;
  }
}
