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
  private static final String REPLICATION =
      "{\"asyncReplication\":false,\"minReplicaSetSize\":3,\"maxReplicasetSize\":4}";

  /** The .NET SDK does not start unless this holds something. */
  private static final String QUERY_ENGINE = "{\"maxSqlQueryInputLength\":524288}";

  private AccountJson() {}

  static ByteString render(Account account, UnaryOperator<String> endpointOfRegion) {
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
        .json("writableLocations", "[" + location(account.getWriteRegion(), endpointOfRegion) + "]")
        .json("readableLocations", readable.toString())
        .json("enableMultipleWriteLocations", "false")
        .json("userConsistencyPolicy", consistency(account.getPolicy()))
        .json("userReplicationPolicy", REPLICATION)
        .json("systemReplicationPolicy", REPLICATION)
        .json("readPolicy", "{\"primaryReadCoefficient\":1,\"secondaryReadCoefficient\":1}")
        .text("queryEngineConfiguration", QUERY_ENGINE)
        .toBytes();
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
