package io.orrery.model;

import com.google.protobuf.ByteString;
import io.orrery.proto.catalog.Database;

/** Databases as Cosmos DB's JSON. */
public final class Databases {
  private static final String SUBJECT = "The database";

  private Databases() {}

  /** Checks a definition and returns its id, which is all that it holds. */
  public static String parseId(ByteString json) {
    String id = Definitions.id(SUBJECT, Definitions.read(SUBJECT, json));
    if (ResourceIds.isDatabase(id)) {
      throw OrreryException.badRequest(
          "The database's id has the form of a _rid, so no path could name it.");
    }
    return id;
  }

  public static ByteString render(Database database) {
    String rid = ResourceIds.database(database.getNumber());
    return new JsonText()
        .text("id", database.getId())
        .text("_rid", rid)
        .text("_self", "dbs/" + rid + "/")
        .text("_etag", etag(database))
        .text("_colls", "colls/")
        .text("_users", "users/")
        .number("_ts", database.getTimestamp())
        .toBytes();
  }

  public static String etag(Database database) {
    return Etags.ofResource(database.getNumber(), database.getVersion());
  }
}
