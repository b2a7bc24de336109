package io.orrery.api.cosmos;

import io.orrery.model.OrreryException;
import io.orrery.model.PercentEncoding;
import io.orrery.model.ResourceIds;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The kinds of resource that SDKs ask for in direct mode, and how a frame spells their paths. */
enum RntbdResource {
  DATABASE(0x01, null, "dbs", 0x15, 4),
  CONTAINER(0x02, DATABASE, "colls", 0x16, 8),
  ITEM(0x03, CONTAINER, "docs", 0x17, 16),
  USER(0x05, DATABASE, "users", 0x19, 8),
  PERMISSION(0x06, USER, "permissions", 0x1A, 16),
  PROCEDURE(0x07, CONTAINER, "sprocs", 0x1B, 16),
  CONFLICT(0x08, CONTAINER, "conflicts", 0x20, 16),
  TRIGGER(0x09, CONTAINER, "triggers", 0x1D, 16),
  FUNCTION(0x0A, CONTAINER, "udfs", 0x1C, 16);

  private static final RntbdResource[] ALL = values();
  private static final int RID = 0x00;

  private final int code;
  private final @Nullable RntbdResource parent;
  private final String segment;
  private final int nameToken;
  private final int ridBytes;

  RntbdResource(
      int code, @Nullable RntbdResource parent, String segment, int nameToken, int ridBytes) {
    this.code = code;
    this.parent = parent;
    this.segment = segment;
    this.nameToken = nameToken;
    this.ridBytes = ridBytes;
  }

  static RntbdResource of(int code) {
    for (RntbdResource resource : ALL) {
      if (resource.code == code) {
        return resource;
      }
    }
    throw OrreryException.unsupported("resources of type " + code + " in direct mode");
  }

  /** The REST path of all the resources of this kind in their parent. */
  String feedPath(RntbdTokens tokens) {
    return (parent == null ? "" : parent.path(tokens)) + "/" + segment;
  }

  /** The REST path of one resource. */
  String path(RntbdTokens tokens) {
    return feedPath(tokens) + "/" + PercentEncoding.encode(id(tokens));
  }

  /** A frame has a name for each level, or else one _rid, which begins with its parents'. */
  private String id(RntbdTokens tokens) {
    boolean named = tokens.has(DATABASE.nameToken);
    if (named ? !tokens.has(nameToken) : tokens.bytes(RID).length < ridBytes) {
      throw OrreryException.badRequest("The request does not say which of the " + segment + ".");
    }
    return named
        ? tokens.text(nameToken)
        : ResourceIds.fromBytes(Arrays.copyOf(tokens.bytes(RID), ridBytes));
  }
}
