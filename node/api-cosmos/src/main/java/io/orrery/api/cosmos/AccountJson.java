package io.orrery.api.cosmos;

import com.google.protobuf.ByteString;
import io.orrery.model.JsonText;
import io.orrery.proto.api.Account;
import io.orrery.proto.api.ConsistencyLevel;
import io.orrery.proto.api.Policy;
import java.util.StringJoiner;
import java.util.function.UnaryOperator;

/** The account resource, from which an SDK learns the regions and the default consistency. */
final class AccountJson {
  /** Tells an SDK in direct mode how many answers to compare, not how many replicas there are. */
  private static final String REPLICATION =
      new JsonText()
          .json("asyncReplication", "false")
          .number("minReplicaSetSize", Addresses.QUORUM)
          .number("maxReplicasetSize", Addresses.QUORUM)
          .toString();

  /** The .NET SDK does not start unless this holds something. */
  private static final String QUERY_ENGINE = "{\"maxSqlQueryInputLength\":524288}";

  private static final String JAVA_SDK = "azsdk-java-cosmos";

  private AccountJson() {}

  static ByteString render(
      Account account, String userAgent, UnaryOperator<String> endpointOfRegion) {
    boolean multiWrite = account.getPolicy().getMultiWrite();
    StringJoiner readable = new StringJoiner(",", "[", "]");
    account
        .getRegionsList()
        .forEach(region -> readable.add(location(region.getName(), endpointOfRegion)));
    return new JsonText()
        .text("id", account.getId())
        .text("_rid", account.getId())
        .text("_self", "")
        .text("_dbs", "//dbs/")
        .text("media", "//media/")
        .text("addresses", "//addresses/")
        .json(
            "writableLocations",
            multiWrite ? readable.toString() : writable(account, userAgent, endpointOfRegion))
        .json("readableLocations", readable.toString())
        .json("enableMultipleWriteLocations", Boolean.toString(multiWrite))
        .json("userConsistencyPolicy", consistency(account.getPolicy()))
        .json("userReplicationPolicy", REPLICATION)
        .json("systemReplicationPolicy", REPLICATION)
        .json("readPolicy", "{\"primaryReadCoefficient\":1,\"secondaryReadCoefficient\":1}")
        .text("queryEngineConfiguration", QUERY_ENGINE)
        .toBytes();
  }

  /**
   * Once a read has failed, the Java SDK reads the account again only on a five-minute timer or a
   * 403/3, which a region that is down cannot send. It does try a second entry, so it is given one
   * that will refuse the write. The JavaScript SDK would write there first if it preferred that
   * region.
   */
  private static String writable(
      Account account, String userAgent, UnaryOperator<String> endpointOfRegion) {
    StringJoiner writable = new StringJoiner(",", "[", "]");
    writable.add(location(account.getWriteRegion(), endpointOfRegion));
    if (userAgent.contains(JAVA_SDK) && !account.getLastMember().isEmpty()) {
      writable.add(location(account.getLastMember(), endpointOfRegion));
    }
    return writable.toString();
  }

  private static String location(String region, UnaryOperator<String> endpointOfRegion) {
    return new JsonText()
        .text("name", region)
        .text("databaseAccountEndpoint", endpointOfRegion.apply(region))
        .toString();
  }

  private static String consistency(Policy policy) {
    JsonText json =
        new JsonText().text("defaultConsistencyLevel", ConsistencyNames.of(policy.getLevel()));
    if (policy.getLevel() == ConsistencyLevel.BOUNDED_STALENESS) {
      // SDKs hold this in 32 bits.
      json.number("maxStalenessPrefix", Math.min(policy.getMaxStalenessOps(), Integer.MAX_VALUE))
          .number("maxIntervalInSeconds", policy.getMaxStalenessSeconds());
    }
    return json.toString();
  }
}
