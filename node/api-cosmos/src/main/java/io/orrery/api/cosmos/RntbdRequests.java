package io.orrery.api.cosmos;

import static io.netty.handler.codec.http.HttpHeaderNames.CONTENT_TYPE;
import static java.util.Map.entry;

import io.netty.handler.codec.DecoderResult;
import io.netty.handler.codec.http.DefaultHttpHeadersFactory;
import io.netty.handler.codec.http.DefaultHttpRequest;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpHeadersFactory;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.util.AsciiString;
import io.orrery.model.OrreryException;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;

/**
 * Spells an RNTBD request as the REST request that the SDK made it from. What a header means, and
 * who may send it, is then decided in one place for both.
 */
final class RntbdRequests {
  /** A token's name and form as a header. */
  private record Header(AsciiString name, BiFunction<RntbdTokens, Integer, String> value) {}

  static final int SESSION_TOKEN = 0x05;

  private static final int MATCH = 0x08;
  private static final int CONTAINER_RID = 0x35;

  /** Tokens need no escaping, so they may hold what an HTTP header may not. */
  private static final HttpHeadersFactory UNCHECKED =
      DefaultHttpHeadersFactory.headersFactory().withValidation(false);

  /** By the token's id. */
  private static final Map<Integer, Header> HEADERS =
      Map.ofEntries(
          entry(0x01, text(HttpHeaderNames.AUTHORIZATION)),
          entry(0x03, text(Headers.DATE)),
          entry(0x04, number(Headers.MAX_ITEM_COUNT)),
          entry(SESSION_TOKEN, text(Headers.SESSION_TOKEN)),
          entry(0x06, text(Headers.CONTINUATION)),
          entry(0x09, text(Headers.PRE_TRIGGERS)),
          entry(0x0A, text(Headers.POST_TRIGGERS)),
          entry(
              0x10,
              oneOf(
                  Headers.CONSISTENCY,
                  "Strong",
                  "BoundedStaleness",
                  "Session",
                  "Eventual",
                  "ConsistentPrefix")),
          entry(0x14, number(Headers.TOKEN_SECONDS)),
          entry(0x2B, text(Headers.PARTITION_KEY)),
          entry(0x2C, text(Headers.RANGE_ID)),
          entry(0x3E, flag(Headers.WANTS_SCRIPT_LOG)),
          entry(0x3F, text(Headers.INCREMENTAL_FEED)),
          entry(0x40, flag(Headers.WANTS_QUOTA)),
          entry(0x42, flag(Headers.WANTS_QUERY_METRICS)),
          entry(0x47, text(HttpHeaderNames.IF_MODIFIED_SINCE)),
          entry(0x62, text(Headers.START_EPK)),
          entry(0x63, text(Headers.END_EPK)),
          entry(0x66, flag(Headers.ALLOW_TENTATIVE)),
          entry(0x73, flag(Headers.BATCH_ATOMIC)),
          entry(0x74, flag(Headers.BATCH_CONTINUES)),
          entry(0x82, oneOf(Headers.PREFER, "return=representation", "return=minimal")),
          entry(0x9D, text(Headers.INTENDED_CONTAINER)),
          entry(0xA9, flag(Headers.WANTS_INDEX_METRICS)),
          entry(0xB2, text(Headers.FEED_FORMAT)),
          entry(0xC2, flag(Headers.WANTS_INDEX_METRICS_V2)),
          entry(
              0xFE,
              oneOf(
                  Headers.READ_STRATEGY,
                  "",
                  "Eventual",
                  "Session",
                  "LatestCommitted",
                  "GlobalStrong")));

  private RntbdRequests() {}

  /** A frame that has no such spelling gives a request that failed to decode, and says why. */
  static HttpRequest translate(RntbdFrame frame) {
    try {
      HttpRequest request = operation(frame);
      addHeaders(request, frame.tokens());
      return request;
    } catch (OrreryException e) {
      HttpRequest refused = request(HttpMethod.GET, "/");
      refused.setDecoderResult(DecoderResult.failure(e));
      return refused;
    }
  }

  private static HttpRequest operation(RntbdFrame frame) {
    RntbdResource resource = RntbdResource.of(frame.resource());
    RntbdTokens tokens = frame.tokens();
    return switch (frame.operation()) {
      case 0x01 -> request(HttpMethod.POST, resource.feedPath(tokens));
      case 0x02 -> request(HttpMethod.PATCH, resource.path(tokens));
      case 0x03 -> request(HttpMethod.GET, resource.path(tokens));
      case 0x04 -> request(HttpMethod.GET, resource.feedPath(tokens));
      case 0x05 -> request(HttpMethod.DELETE, resource.path(tokens));
      case 0x06 -> request(HttpMethod.PUT, resource.path(tokens));
      case 0x08 -> request(HttpMethod.POST, resource.path(tokens));
      case 0x09 -> {
        HttpRequest query = post(resource.feedPath(tokens), Headers.IS_QUERY);
        query.headers().add(CONTENT_TYPE, "application/sql");
        yield query;
      }
      case 0x0F -> post(resource.feedPath(tokens), Headers.IS_QUERY);
      case 0x13 -> post(resource.feedPath(tokens), Headers.IS_UPSERT);
      case 0x25 -> post(resource.feedPath(tokens), Headers.IS_BATCH);
      default ->
          throw OrreryException.unsupported(
              "the operation " + frame.operation() + " in direct mode");
    };
  }

  private static void addHeaders(HttpRequest request, RntbdTokens tokens) {
    HttpHeaders headers = request.headers();
    for (Integer id : tokens.ids()) {
      Header header = HEADERS.get(id);
      if (header != null) {
        headers.add(header.name(), header.value().apply(tokens, id));
      }
    }
    if (tokens.has(MATCH)) {
      boolean reads = request.method().equals(HttpMethod.GET);
      headers.add(
          reads ? HttpHeaderNames.IF_NONE_MATCH : HttpHeaderNames.IF_MATCH, tokens.header(MATCH));
    }
    if (tokens.has(CONTAINER_RID) && !headers.contains(Headers.INTENDED_CONTAINER)) {
      headers.add(Headers.INTENDED_CONTAINER, tokens.header(CONTAINER_RID));
    }
    // A request that names its range is told of a split by 410/1002, as over HTTP.
    if (!headers.contains(Headers.RANGE_ID)) {
      headers.add(Headers.ADDRESSED_RANGE, Addresses.rangeOf(tokens));
    }
  }

  private static HttpRequest post(String path, AsciiString flag) {
    HttpRequest request = request(HttpMethod.POST, path);
    request.headers().add(flag, "true");
    return request;
  }

  private static HttpRequest request(HttpMethod method, String path) {
    return new DefaultHttpRequest(HttpVersion.HTTP_1_1, method, path, UNCHECKED.newHeaders());
  }

  private static Header text(AsciiString name) {
    return new Header(name, RntbdTokens::header);
  }

  private static Header number(AsciiString name) {
    return new Header(name, (tokens, id) -> Integer.toString(tokens.number(id)));
  }

  private static Header flag(AsciiString name) {
    return oneOf(name, "false", "true");
  }

  /** The token holds an index into the words. */
  private static Header oneOf(AsciiString name, String... choices) {
    List<String> words = List.of(choices);
    return new Header(
        name,
        (tokens, id) -> {
          int index = tokens.number(id);
          if (index < 0 || index >= words.size()) {
            throw OrreryException.badRequest(index + " is not a value of " + name + ".");
          }
          return words.get(index);
        });
  }
}
