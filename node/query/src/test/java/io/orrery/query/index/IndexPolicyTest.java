package io.orrery.query.index;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import io.orrery.model.Containers;
import io.orrery.model.OrreryException;
import io.orrery.model.PolicyPath;
import io.orrery.proto.catalog.Container;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class IndexPolicyTest {
  private static Container container(String policy) {
    return Containers.parse(
        ByteString.copyFromUtf8(
            "{'id':'c','partitionKey':{'paths':['/k']},'indexingPolicy':%s}"
                .formatted(policy)
                .replace('\'', '"')));
  }

  @ParameterizedTest
  @CsvSource({
    "/other, true",
    "/a, false",
    "/a/x, false",
    "/a/b, true",
    "/a/b/c, false",
    "/a/d/e/f, true",
    "/a/d/[], false",
    "/a/d/[]/x, true",
    "/one two, false",
    "/one two/x, true",
    "/_etag, false"
  })
  void theMostSpecificPathWins(String path, boolean included) {
    IndexPolicy policy =
        IndexPolicy.of(
            container(
                """
                {'includedPaths':[{'path':'/*'},{'path':'/a/b/?'},{'path':'/a/d/*'}],
                 'excludedPaths':[{'path':'/a/*'},{'path':'/a/d/[]/?'},{'path':'/\\'one two\\'/?'}]}
                """));

    assertThat(policy.includes(new IndexPath(PolicyPath.parse(path + "/?").steps())))
        .isEqualTo(included);
  }

  @Test
  void idAndTimestampAreIndexedUnlessNothingIs() {
    IndexPolicy sparse = IndexPolicy.of(container("{'excludedPaths':[{'path':'/*'}]}"));
    IndexPolicy none = IndexPolicy.of(container("{'indexingMode':'None'}"));

    assertThat(sparse.includes(IndexPath.of("k"))).isFalse();
    assertThat(sparse.includes(IndexPath.of("id"))).isTrue();
    assertThat(sparse.includes(IndexPath.of("_ts"))).isTrue();
    assertThat(none.includes(IndexPath.of("id"))).isFalse();
  }

  @Test
  void anOlderPolicyIsNormalised() {
    String range = "{'kind':'Hash','dataType':'String','precision':3}";
    String older = "{'indexingMode':'Lazy','includedPaths':[{'path':'/','indexes':[%s]}]}";
    Container hashed = container(older.formatted(range));

    assertThat(hashed.getDefinition().toStringUtf8())
        .contains("\"consistent\"", "[{\"path\":\"/*\"}]")
        .doesNotContain("precision");
    assertThat(IndexPolicy.of(hashed)).isSameAs(IndexPolicy.DEFAULT);
    assertThat(
            IndexPolicy.of(container(older.formatted("{'kind':'Spatial','dataType':'Point'}")))
                .includesSpatially(IndexPath.of("any", "where")))
        .isTrue();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          {'compositeIndexes':[[{'path':'/a'}]]}                               | 2 to 8 paths
          {'compositeIndexes':[[{'path':'/a'},{'path':'/a'}]]}                 | twice
          {'compositeIndexes':[[{'path':'/a'},{'path':'/b/*'}]]}               | no wildcard
          {'compositeIndexes':[[{'path':'/a'},7]]}                             | must look like
          {'compositeIndexes':[[{'path':'/a'},{'path':'/b','order':'up'}]]}    | order must be
          {'spatialIndexes':[{'path':'/place'}]}                               | end in /? or /*
          {'includedPaths':[{'path':'/*'},{'path':'/a/*/b/?'}]}                | end in /? or /*
          {'includedPaths':[{'path':'/*'}],'excludedPaths':[{'path':'/'}]}     | both includes
          """)
  void aBadPolicyIsRefused(String policy, String message) {
    assertThatThrownBy(() -> container(policy))
        .isInstanceOf(OrreryException.class)
        .hasMessageContaining(message);
  }
}
