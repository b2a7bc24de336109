package io.orrery.api.cosmos;

import static io.orrery.model.OrreryException.unsupported;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import io.orrery.model.OrreryException;
import io.orrery.model.PercentEncoding;
import io.orrery.model.ResourceIds;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/**
 * A request's path, such as /dbs/shop/colls/orders/docs: kinds alternating with ids.
 *
 * @param segments decoded, and none of them empty
 * @param byRid whether the ids are _rids rather than names
 */
record ResourcePath(List<String> segments, ResourceKind kind, boolean byRid) {
  private static final Splitter SLASHES = Splitter.on('/').omitEmptyStrings();

  /** Throws a 400 that names the feature for a path of Cosmos DB's that is not served. */
  static ResourcePath parse(String uri) {
    int query = uri.indexOf('?');
    List<String> segments = new ArrayList<>(6);
    ResourceKind kind = ResourceKind.ACCOUNT;
    for (String raw : SLASHES.split(utf8(query < 0 ? uri : uri.substring(0, query)))) {
      if (segments.size() % 2 == 0) {
        kind = kind.child(raw);
        if (kind == null) {
          throw notServed(raw);
        }
      }
      segments.add(decode(raw));
    }
    boolean byRid = segments.size() > 1 && ResourceIds.isDatabase(segments.get(1));
    return new ResourcePath(segments, kind, byRid);
  }

  /** Netty gives each byte of a request's head as one character. */
  static String utf8(String bytes) {
    return new String(bytes.getBytes(ISO_8859_1), UTF_8);
  }

  /** Whether the path names all the resources of a kind, rather than one. */
  boolean isFeed() {
    return segments.size() % 2 == 1;
  }

  String database() {
    return segment(1);
  }

  String container() {
    return isOfUser() ? "" : segment(3);
  }

  String user() {
    return isOfUser() ? segment(3) : "";
  }

  /** The id of something in a container, or of a permission. */
  String child() {
    return segment(5);
  }

  /** The link that a signature covers. For a feed it is the owner's. */
  String signedLink() {
    List<String> resource =
        kind == ResourceKind.OPERATION
            ? segments.subList(0, 4)
            : isFeed() ? segments.subList(0, segments.size() - 1) : segments;
    return byRid || (kind == ResourceKind.OFFER && !isFeed())
        ? resource.get(resource.size() - 1).toLowerCase(Locale.ROOT)
        : String.join("/", resource);
  }

  /** The type that a signature covers. */
  String signedType() {
    return (kind == ResourceKind.OPERATION ? ResourceKind.CONTAINER : kind).segment;
  }

  private boolean isOfUser() {
    return kind == ResourceKind.USER || kind == ResourceKind.PERMISSION;
  }

  private String segment(int index) {
    return index < segments.size() ? segments.get(index) : "";
  }

  private static String decode(String raw) {
    try {
      return PercentEncoding.decode(raw);
    } catch (IllegalArgumentException e) {
      throw OrreryException.badRequest("The path has a broken percent escape in '" + raw + "'.");
    }
  }

  private static OrreryException notServed(String segment) {
    return switch (segment) {
      case "attachments", "media" -> unsupported("attachments");
      case "clientencryptionkeys" -> unsupported("client encryption keys");

      default ->
          OrreryException.notFound(
              "The path is not a resource's: '"
                  + segment
                  + "' does not fit /dbs/DATABASE/colls/CONTAINER/docs/ITEM.");
    };
  }
}
