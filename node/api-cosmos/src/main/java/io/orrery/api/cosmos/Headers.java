package io.orrery.api.cosmos;

import static io.netty.util.AsciiString.cached;

import io.netty.util.AsciiString;
import io.orrery.proto.KeySignature;

/** The names of Cosmos DB's headers, and of Orrery's own. */
final class Headers {
  static final AsciiString ACTIVITY_ID = cached("x-ms-activity-id");
  static final AsciiString ALLOW_TENTATIVE = cached("x-ms-cosmos-allow-tentative-writes");
  static final AsciiString ADDRESSED_RANGE = cached("x-orrery-addressed-range");
  static final AsciiString AUTOSCALE = cached("x-ms-cosmos-offer-autopilot-settings");
  static final AsciiString CONSISTENCY = cached("x-ms-consistency-level");
  static final AsciiString CONTINUATION = cached("x-ms-continuation");
  static final AsciiString DATE = cached(KeySignature.DATE_HEADER);
  static final AsciiString END_EPK = cached("x-ms-end-epk");
  static final AsciiString INCREMENTAL_FEED = cached("a-im");
  static final AsciiString INTENDED_CONTAINER = cached("x-ms-cosmos-intended-collection-rid");
  static final AsciiString IS_BATCH = cached("x-ms-cosmos-is-batch-request");
  static final AsciiString IS_QUERY = cached("x-ms-documentdb-isquery");
  static final AsciiString IS_QUERY_PLAN = cached("x-ms-cosmos-is-query-plan-request");
  static final AsciiString IS_UPSERT = cached("x-ms-documentdb-is-upsert");
  static final AsciiString ITEM_COUNT = cached("x-ms-item-count");
  static final AsciiString MAX_ITEM_COUNT = cached("x-ms-max-item-count");
  static final AsciiString OWNER_PATH = cached("x-ms-alt-content-path");
  static final AsciiString OWNER_RID = cached("x-ms-content-path");
  static final AsciiString PARTITION_KEY = cached("x-ms-documentdb-partitionkey");
  static final AsciiString POST_TRIGGERS = cached("x-ms-documentdb-post-trigger-include");
  static final AsciiString PREFER = cached("prefer");
  static final AsciiString PRE_TRIGGERS = cached("x-ms-documentdb-pre-trigger-include");
  static final AsciiString RANGE_ID = cached("x-ms-documentdb-partitionkeyrangeid");
  static final AsciiString READ_STRATEGY = cached("x-ms-cosmos-read-consistency-strategy");
  static final AsciiString REGION = cached("x-orrery-region");
  static final AsciiString REQUEST_CHARGE = cached("x-ms-request-charge");
  static final AsciiString RETRY_AFTER = cached("x-ms-retry-after-ms");
  static final AsciiString SESSION_LOST = cached("x-orrery-session-lost");
  static final AsciiString SESSION_TOKEN = cached("x-ms-session-token");
  static final AsciiString START_EPK = cached("x-ms-start-epk");
  static final AsciiString SUB_STATUS = cached("x-ms-substatus");
  static final AsciiString TOKEN_SECONDS = cached("x-ms-documentdb-expiry-seconds");
  static final AsciiString THROUGHPUT = cached("x-ms-offer-throughput");

  static final AsciiString BATCH_ATOMIC = cached("x-ms-cosmos-batch-atomic");
  static final AsciiString BATCH_CONTINUES = cached("x-ms-cosmos-batch-continue-on-error");
  static final AsciiString FEED_FORMAT = cached("x-ms-cosmos-changefeed-wire-format-version");
  static final AsciiString SCRIPT_LOG = cached("x-ms-documentdb-script-log-results");
  static final AsciiString WANTS_SCRIPT_LOG = cached("x-ms-documentdb-script-enable-logging");
  static final AsciiString MIN_THROUGHPUT = cached("x-ms-cosmos-min-throughput");
  static final AsciiString OFFER_PENDING = cached("x-ms-offer-replace-pending");
  static final AsciiString ENABLE_FAN_OUT = cached("x-ms-documentdb-query-enablecrosspartition");
  static final AsciiString INDEX_METRICS = cached("x-ms-cosmos-index-utilization");
  static final AsciiString INDEX_PROGRESS =
      cached("x-ms-documentdb-collection-index-transformation-progress");
  static final AsciiString QUERY_EXECUTION = cached("x-ms-cosmos-query-execution-info");
  static final AsciiString QUERY_FEATURES = cached("x-ms-cosmos-supported-query-features");
  static final AsciiString QUERY_METRICS = cached("x-ms-documentdb-query-metrics");
  static final AsciiString WANTS_INDEX_METRICS = cached("x-ms-cosmos-populateindexmetrics");
  static final AsciiString WANTS_INDEX_METRICS_V2 = cached("x-ms-cosmos-populateindexmetrics-v2");
  static final AsciiString WANTS_QUERY_METRICS = cached("x-ms-documentdb-populatequerymetrics");
  static final AsciiString WANTS_QUOTA = cached("x-ms-documentdb-populatequotainfo");

  private Headers() {}
}
