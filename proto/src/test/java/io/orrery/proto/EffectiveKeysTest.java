package io.orrery.proto;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.orrery.proto.api.KeyScheme;
import io.orrery.proto.api.KeyValue;
import io.orrery.proto.api.Nothing;
import io.orrery.proto.api.PartitionKey;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class EffectiveKeysTest {
  @Test
  void matchesEveryConformanceCase() throws IOException {
    List<String> lines = Files.readAllLines(SharedData.path("conformance/partition-keys.jsonl"));
    assertThat(lines).hasSize(70);
    ObjectMapper mapper = new ObjectMapper();
    for (String line : lines) {
      JsonNode example = mapper.readTree(line);
      PartitionKey.Builder key = PartitionKey.newBuilder();
      example.get("values").forEach(value -> key.addValues(valueOf(value)));
      KeyScheme scheme =
          example.get("kind").asText().equals("MultiHash")
              ? KeyScheme.MULTI_HASH
              : KeyScheme.valueOf("HASH_V" + example.get("version"));
      assertThat(EffectiveKeys.toHex(EffectiveKeys.of(scheme, key.build())))
          .as(example.get("name").asText())
          .isEqualTo(example.get("effective").asText());
    }
  }

  @Test
  void hierarchicalPrefixHashesToAPrefix() {
    assertThat(hex(KeyScheme.MULTI_HASH, "redmond", "x"))
        .hasSize(64)
        .startsWith(hex(KeyScheme.MULTI_HASH, "redmond"))
        .startsWith("22E342F38A486A088463DFF7838A5963");
  }

  @ParameterizedTest
  @EnumSource(names = {"HASH_V1", "HASH_V2", "MULTI_HASH"})
  void boundariesShareKeysEvenly(KeyScheme scheme) {
    assertThat(EffectiveKeys.boundaries(scheme, 1)).containsExactly("", "FF");
    List<String> bounds = EffectiveKeys.boundaries(scheme, 7);
    assertThat(bounds).hasSize(8).isSorted().startsWith("").endsWith("FF");
    int[] counts = new int[7];
    for (int i = 0; i < 14_000; i++) {
      counts[-Collections.binarySearch(bounds, hex(scheme, "key" + i)) - 2]++;
    }
    for (int count : counts) {
      assertThat(count).isBetween(1_850, 2_150);
    }
  }

  private static String hex(KeyScheme scheme, String... values) {
    PartitionKey.Builder key = PartitionKey.newBuilder();
    for (String value : values) {
      key.addValuesBuilder().setText(value);
    }
    return EffectiveKeys.toHex(EffectiveKeys.of(scheme, key.build()));
  }

  private static KeyValue.Builder valueOf(JsonNode json) {
    KeyValue.Builder value = KeyValue.newBuilder();
    return switch (json.getNodeType()) {
      case NULL -> value.setNull(Nothing.getDefaultInstance());
      case BOOLEAN -> value.setBoolean(json.asBoolean());
      case NUMBER -> value.setNumber(json.asDouble());
      case STRING -> value.setText(json.asText());
      default -> value;
    };
  }
}
