package io.orrery.api.cosmos;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.ByteString;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.Unpooled;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaderValues;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.util.AsciiString;
import io.orrery.engine.QueryReports;
import io.orrery.model.Charges;
import io.orrery.model.HybridRowBatch;
import io.orrery.model.JsonText;
import io.orrery.model.PercentEncoding;
import io.orrery.proto.api.QueryReport;
import io.orrery.proto.api.Response;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;

/** Translates the engine's responses into HTTP. */
final class RestResponses {
  private static final int GUID_LENGTH = 36;

  private RestResponses() {}

  /** The answer to a request that reached the engine. A batch is answered in its own form. */
  static FullHttpResponse of(
      RestRequest request, boolean hybridRow, Response response, ByteBufAllocator allocator) {
    FullHttpResponse http;
    boolean reads = request.isRead() || request.isQuery();
    boolean found = reads && response.getStatus() == 200;
    if (found && isUnchanged(request, response)) {
      http = http(304, Unpooled.EMPTY_BUFFER);
    } else if (found && request.path().isFeed() && !request.flag(Headers.IS_QUERY_PLAN)) {
      http = http(200, feed(request.path().kind(), response, allocator));
      http.headers().addInt(Headers.ITEM_COUNT, response.getItemsCount());
    } else if (response.getStatus() == 304 && request.path().isFeed()) {
      http = plain(response, allocator);
      // The .NET SDK cannot read a drained change feed without it.
      http.headers().addInt(Headers.ITEM_COUNT, 0);
    } else if (response.getResultsCount() > 0 && hybridRow) {
      http =
          http(
              response.getStatus(),
              buffer(HybridRowBatch.render(response.getResultsList()), allocator));
    } else if (response.getResultsCount() > 0) {
      http = http(response.getStatus(), results(response, allocator));
    } else {
      http = plain(response, allocator);
    }
    HttpHeaders headers = http.headers();
    headers.add(Headers.REQUEST_CHARGE, charge(response));
    if (response.hasOffer()) {
      headers
          .addInt(Headers.MIN_THROUGHPUT, response.getOffer().getMinimum())
          .add(Headers.OFFER_PENDING, Boolean.toString(response.getOffer().getPending()));
    }
    addUnlessEmpty(headers, HttpHeaderNames.ETAG, response.getEtag());
    addUnlessEmpty(headers, Headers.CONTINUATION, response.getContinuation());
    addUnlessEmpty(headers, Headers.SESSION_TOKEN, response.getSessionToken());
    addUnlessEmpty(headers, Headers.RANGE_ID, response.getRangeId());
    addUnlessEmpty(headers, Headers.OWNER_RID, response.getOwnerRid());
    addUnlessEmpty(headers, Headers.OWNER_PATH, ownerPath(request.path(), response));
    addUnlessEmpty(headers, Headers.REGION, response.getRegion());
    if (request.flag(Headers.WANTS_SCRIPT_LOG)) {
      addUnlessEmpty(headers, Headers.SCRIPT_LOG, PercentEncoding.encode(response.getScriptLog()));
    }
    if (response.hasIndexProgress()) {
      headers.addInt(Headers.INDEX_PROGRESS, response.getIndexProgress());
    }
    if (response.hasQuery()) {
      addQueryHeaders(headers, request, response.getQuery());
    }
    if (response.getSessionLost()) {
      headers.add(Headers.SESSION_LOST, "true");
    }
    return http;
  }

  /** An answer that is the same whatever was asked: an error, or a body. */
  static FullHttpResponse plain(Response response, ByteBufAllocator allocator) {
    ByteString body = response.getStatus() >= 400 ? error(response) : response.getBody();
    FullHttpResponse http = http(response.getStatus(), buffer(body, allocator));
    if (response.getSubStatus() != 0) {
      http.headers().addInt(Headers.SUB_STATUS, response.getSubStatus());
    }
    if (response.getRetryAfterMillis() != 0) {
      http.headers().addInt(Headers.RETRY_AFTER, response.getRetryAfterMillis());
    }
    return http;
  }

  /** The client's own activity id, if it sent one. */
  static String activityId(HttpHeaders request) {
    String given = request.get(Headers.ACTIVITY_ID, "");
    ThreadLocalRandom random = ThreadLocalRandom.current();
    return given.length() == GUID_LENGTH
        ? given
        : new UUID(random.nextLong(), random.nextLong()).toString();
  }

  private static void addQueryHeaders(
      HttpHeaders headers, RestRequest request, QueryReport report) {
    headers.add(
        Headers.QUERY_EXECUTION,
        "{\"reverseRidEnabled\":false,\"reverseIndexScan\":" + report.getDescending() + "}");
    if (request.flag(Headers.WANTS_QUERY_METRICS)) {
      headers.add(Headers.QUERY_METRICS, QueryReports.metrics(report).toHeader());
    }
    boolean newer = request.flag(Headers.WANTS_INDEX_METRICS_V2);
    if (newer || request.flag(Headers.WANTS_INDEX_METRICS)) {
      headers.add(Headers.INDEX_METRICS, QueryReports.metrics(report).indexUtilization(newer));
    }
  }

  private static ByteBuf buffer(ByteString body, ByteBufAllocator allocator) {
    return body.isEmpty()
        ? Unpooled.EMPTY_BUFFER
        : allocator.ioBuffer(body.size()).writeBytes(body.asReadOnlyByteBuffer());
  }

  private static FullHttpResponse http(int status, ByteBuf content) {
    FullHttpResponse http =
        new DefaultFullHttpResponse(
            HttpVersion.HTTP_1_1, HttpResponseStatus.valueOf(status), content);
    http.headers()
        .add(HttpHeaderNames.CONTENT_TYPE, HttpHeaderValues.APPLICATION_JSON)
        .addInt(HttpHeaderNames.CONTENT_LENGTH, content.readableBytes());
    return http;
  }

  /** SDKs ask for a container's ranges again and again, until this is so. */
  private static boolean isUnchanged(RestRequest request, Response response) {
    return !response.getEtag().isEmpty()
        && response.getEtag().equals(request.header(HttpHeaderNames.IF_NONE_MATCH));
  }

  private static ByteBuf feed(ResourceKind kind, Response page, ByteBufAllocator allocator) {
    ByteBuf json = allocator.ioBuffer(page.getSerializedSize() + 128);
    json.writeCharSequence(
        "{\"_rid\":" + JsonText.quote(page.getOwnerRid()) + ",\"" + kind.feedProperty + "\":[",
        UTF_8);
    for (int i = 0; i < page.getItemsCount(); i++) {
      if (i > 0) {
        json.writeByte(',');
      }
      json.writeBytes(page.getItems(i).asReadOnlyByteBuffer());
    }
    json.writeCharSequence("],\"_count\":" + page.getItemsCount() + "}", UTF_8);
    return json;
  }

  private static ByteBuf results(Response batch, ByteBufAllocator allocator) {
    ByteBuf json = allocator.ioBuffer(batch.getSerializedSize() + 128 * batch.getResultsCount());
    for (int i = 0; i < batch.getResultsCount(); i++) {
      Response result = batch.getResults(i);
      JsonText head =
          new JsonText()
              .number("statusCode", result.getStatus())
              .number("subStatusCode", result.getSubStatus())
              .json("requestCharge", charge(result));
      if (!result.getEtag().isEmpty()) {
        head.text("eTag", result.getEtag());
      }
      if (result.getRetryAfterMillis() != 0) {
        head.number("retryAfterMilliseconds", result.getRetryAfterMillis());
      }
      if (!result.getMessage().isEmpty()) {
        head.text("message", result.getMessage());
      }
      json.writeByte(i == 0 ? '[' : ',').writeCharSequence(head.toString(), UTF_8);
      if (!result.getBody().isEmpty()) {
        json.writerIndex(json.writerIndex() - 1).writeCharSequence(",\"resourceBody\":", UTF_8);
        json.writeBytes(result.getBody().asReadOnlyByteBuffer()).writeByte('}');
      }
    }
    return json.writeByte(']');
  }

  /** SDKs file session tokens under this path, and build their links to containers from it. */
  private static String ownerPath(ResourcePath path, Response response) {
    String database = path.byRid() ? response.getDatabase() : path.database();
    String container = path.byRid() ? response.getContainer() : path.container();
    if (database.isEmpty()
        || path.kind() == ResourceKind.DATABASE
        || path.kind() == ResourceKind.OFFER) {
      return "";
    }
    String owner = "dbs/" + PercentEncoding.encode(database);
    return path.kind().isInContainer()
        ? owner + "/colls/" + PercentEncoding.encode(container)
        : owner;
  }

  private static ByteString error(Response response) {
    String code = HttpResponseStatus.valueOf(response.getStatus()).reasonPhrase().replace(" ", "");
    JsonText error = new JsonText().text("code", code).text("message", response.getMessage());
    if (!response.getBody().isEmpty()) {
      error.text("additionalErrorInfo", response.getBody().toStringUtf8());
    }
    return error.toBytes();
  }

  private static void addUnlessEmpty(HttpHeaders headers, AsciiString name, String value) {
    if (!value.isEmpty()) {
      headers.add(name, value);
    }
  }

  /** SDKs expect a charge even for what no budget pays for, such as reading the catalog. */
  private static String charge(Response response) {
    return Double.toString(
        response.getRequestCharge() == 0 && response.getStatus() < 400
            ? Charges.LEAST
            : response.getRequestCharge());
  }
}
