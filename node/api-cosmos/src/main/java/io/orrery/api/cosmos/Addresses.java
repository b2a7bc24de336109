package io.orrery.api.cosmos;

import static io.orrery.model.OrreryException.badRequest;

import com.google.common.base.Splitter;
import com.google.common.net.HostAndPort;
import io.netty.handler.codec.http.DefaultHttpRequest;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.QueryStringDecoder;
import io.orrery.model.JsonText;
import io.orrery.model.Limits;
import io.orrery.proto.api.Response;
import java.util.List;
import java.util.StringJoiner;
import java.util.regex.Pattern;

/**
 * GET /addresses, by which an SDK in direct mode asks where some ranges' replicas are. Any node
 * serves any range, so the answer is always the host and port that the question was put to. The
 * path of an address comes back with each request, and tells which range the SDK meant.
 *
 * @param signed the read of a feed whose signature the question carries
 */
record Addresses(HttpRequest signed, List<String> rangeIds, HostAndPort listener) {
  /** How many replicas an SDK is told that it must hear from. */
  static final int QUORUM = 1;

  private static final Pattern PATH = Pattern.compile("/+addresses/*(\\?.*)?");
  private static final Pattern DATABASES = Pattern.compile("/*dbs/*");
  private static final Pattern ITEMS = Pattern.compile("/*dbs/[^/?]+/colls/[^/?]+/docs/*");
  private static final Pattern RANGE_IDS =
      Pattern.compile("\\d{1,9}(,\\d{1,9}){0," + (Limits.MAX_PARTITIONS - 1) + "}");

  /** The range that SDKs suppose to hold the databases, containers and users. */
  private static final String CATALOG_RANGE = "M";

  private static final String RANGES = "/ranges/";
  private static final int REPLICA_PATH = 0x13;

  static boolean areAskedBy(HttpRequest head) {
    return head.method().equals(HttpMethod.GET)
        && head.uri().contains("/addresses")
        && PATH.matcher(head.uri()).matches();
  }

  static Addresses parse(HttpRequest head) {
    try {
      QueryStringDecoder query = new QueryStringDecoder(head.uri());
      String feed = parameter(query, "$resolveFor");
      String ids = parameter(query, "$partitionKeyRangeIds");
      boolean ofCatalog = DATABASES.matcher(feed).matches();
      if (!ofCatalog && !(ITEMS.matcher(feed).matches() && RANGE_IDS.matcher(ids).matches())) {
        throw badRequest(
            "$resolveFor must be dbs, or dbs/DATABASE/colls/CONTAINER/docs with up to "
                + Limits.MAX_PARTITIONS
                + " $partitionKeyRangeIds.");
      }
      return new Addresses(
          new DefaultHttpRequest(head.protocolVersion(), HttpMethod.GET, feed, head.headers()),
          ofCatalog ? List.of(CATALOG_RANGE) : Splitter.on(',').splitToList(ids),
          HostAndPort.fromString(head.headers().get(HttpHeaderNames.HOST, "localhost"))
              .withDefaultPort(443));
    } catch (IllegalArgumentException e) {
      throw badRequest("The query or the Host header of a request for addresses is malformed.");
    }
  }

  /** The range that a direct request was addressed to, or empty. */
  static String rangeOf(RntbdTokens request) {
    String path = request.text(REPLICA_PATH);
    int end = path.indexOf('/', RANGES.length());
    return path.startsWith(RANGES) && end > 0 ? path.substring(RANGES.length(), end) : "";
  }

  /** SDKs make quorum reads of secondaries alone, so there is one. The misspellings are theirs. */
  Response toResponse() {
    StringJoiner addresses = new StringJoiner(",", "[", "]");
    for (String id : rangeIds) {
      String range = id.equals(CATALOG_RANGE) ? "/catalog" : RANGES + id;
      for (String role : List.of("primary", "secondary")) {
        addresses.add(
            new JsonText()
                .json("isPrimary", Boolean.toString(role.equals("primary")))
                .text("protocol", "rntbd")
                .text("physcialUri", "rntbd://" + listener + range + "/" + role + "/")
                .text("partitionKeyRangeId", id)
                .toString());
      }
    }
    JsonText body =
        new JsonText()
            .json("Addresss", addresses.toString())
            .number("_count", 2L * rangeIds.size());
    return Response.newBuilder().setStatus(200).setBody(body.toBytes()).build();
  }

  private static String parameter(QueryStringDecoder query, String name) {
    return String.join(",", query.parameters().getOrDefault(name, List.of()));
  }
}
