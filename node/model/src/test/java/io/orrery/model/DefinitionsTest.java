package io.orrery.model;

import static io.orrery.model.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import io.orrery.proto.api.KeyScheme;
import io.orrery.proto.api.Throughput;
import io.orrery.proto.catalog.Container;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DefinitionsTest {
  private static final String KEY = "{\"paths\":[\"/k\"]}";

  @Test
  void aRenderedContainerParsesToItself() {
    Container container = parse(KEY, "\"uniqueKeyPolicy\":{\"uniqueKeys\":[]},\"defaultTtl\":null");
    assertThat(container.getDefinition().toStringUtf8())
        .contains("\"kind\":\"Hash\"", "\"includedPaths\":[{\"path\":\"/*\"}]");
    assertThat(Containers.parse(Containers.render(container))).isEqualTo(container);
  }

  @Test
  void aVersionGivenAsAStringBecomesANumber() {
    Container container = parse("{\"paths\":[\"/k\"],\"version\":\"V2\"}", "\"x\":1");
    assertThat(container.getDefinition().toStringUtf8()).contains("\"version\":2");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          {"paths":["/k"]}                           | HASH_V1
          {"paths":["/k"],"kind":"hash","version":2} | HASH_V2
          {"paths":["/k","/j"],"kind":"MultiHash"}   | MULTI_HASH
          """)
  void settlesTheScheme(String key, KeyScheme scheme) {
    assertThat(parse(key, "\"x\":1").getKeyScheme()).isEqualTo(scheme);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          null                                               | needs a partitionKey
          {"paths":[]}                                       | 1 to 3 paths
          {"paths":["/a","/b","/c","/d"],"kind":"MultiHash"} | 1 to 3 paths
          {"paths":["k"]}                                    | must look like /name
          {"paths":["/k/"]}                                  | must look like /name
          {"paths":["/k/*"]}                                 | must look like /name
          {"paths":["/_ts"]}                                 | system property
          {"paths":["/a","/b"]}                              | needs the kind MultiHash
          {"paths":["/a","/a/b"],"kind":"MultiHash"}         | overlaps
          {"paths":["/a"],"kind":"MultiHash","version":1}    | needs version 2
          {"paths":["/a"],"kind":"Range"}                    | must be Hash or MultiHash
          {"paths":["/a"],"version":3}                       | must be 1 or 2
          """)
  void refusesABadKey(String key, String reason) {
    assertRefused(400, reason, () -> parse(key, "\"x\":1"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          "defaultTtl":0                                        | defaultTtl must be -1, or
          "defaultTtl":5,"indexingPolicy":{"indexingMode":"none"} | cannot be on while
          "uniqueKeyPolicy":{"uniqueKeys":[{"paths":[]}]}       | must list 1 to 16 paths
          "indexingPolicy":[]                                   | must be an object
          "indexingPolicy":{"indexingMode":"fast"}              | indexingMode must be
          "indexingPolicy":{"includedPaths":[{"path":"/a"}]}    | end in /? or /*
          "indexingPolicy":{"includedPaths":[{"path":"/a/?"}]}  | the root path
          "id":"a#b"                                            | must not contain
          "id":"a "                                             | end in a space
          "id":7                                                | needs an id
          """)
  void refusesABadPolicyOrId(String member, String reason) {
    assertRefused(400, reason, () -> parse(KEY, member));
  }

  @Test
  void aReplaceKeepsTheIdAndKey() {
    Container old = parse(KEY, "\"x\":1");
    Containers.checkReplace(old, parse(KEY, "\"indexingPolicy\":{\"indexingMode\":\"none\"}"));
    Container otherId = parse(KEY, "\"id\":\"d\"");
    Container otherVersion = parse("{\"paths\":[\"/k\"],\"version\":2}", "\"x\":1");
    assertRefused(400, "id cannot", () -> Containers.checkReplace(old, otherId));
    assertRefused(400, "partition key", () -> Containers.checkReplace(old, otherVersion));
  }

  @Test
  void aDatabaseCannotBeNamedLikeARid() {
    assertThat(Databases.parseId(ByteString.copyFromUtf8("{\"id\":\"shopping\"}")))
        .isEqualTo("shopping");
    assertRefused(
        400, "_rid", () -> Databases.parseId(ByteString.copyFromUtf8("{\"id\":\"AAAABw==\"}")));
  }

  @ParameterizedTest
  @CsvSource({
    "UNSPECIFIED,0,1",
    "MANUAL,6000,1",
    "MANUAL,6100,2",
    "MANUAL,384000,64",
    "AUTOSCALE,10000,1",
    "AUTOSCALE,21000,3"
  })
  void throughputSetsThePartitions(Throughput.Mode mode, int units, int partitions) {
    Throughputs.check(throughput(mode, units));
    assertThat(Throughputs.partitions(throughput(mode, units))).isEqualTo(partitions);
  }

  @ParameterizedTest
  @CsvSource({"MANUAL,300", "MANUAL,450", "MANUAL,384100", "MANUAL,-100", "AUTOSCALE,1500"})
  void refusesABadThroughput(Throughput.Mode mode, int units) {
    assertRefused(400, "in steps of", () -> Throughputs.check(throughput(mode, units)));
  }

  private static Throughput throughput(Throughput.Mode mode, int units) {
    return Throughput.newBuilder().setMode(mode).setRequestUnits(units).build();
  }

  private static Container parse(String key, String members) {
    return Containers.parse(
        ByteString.copyFromUtf8("{\"id\":\"c\",\"partitionKey\":" + key + "," + members + "}"));
  }
}
