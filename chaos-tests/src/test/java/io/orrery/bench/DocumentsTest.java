package io.orrery.bench;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DocumentsTest {
  @ParameterizedTest
  @ValueSource(ints = {Documents.MIN_BYTES, 161, 1024, 100_003})
  void aDocumentIsJsonOfTheSizeAskedWithTenFields(int bytes) throws IOException {
    for (long number : new long[] {0, 4999, Long.MAX_VALUE}) {
      byte[] json = new Documents(1, bytes).json(number);
      JsonNode tree = new ObjectMapper().readTree(json);

      assertThat(json).hasSize(bytes).endsWith('}');
      assertThat(tree.size()).isEqualTo(12);
      assertThat(tree.get("id").asText()).isEqualTo(Documents.id(number));
      assertThat(tree.get("f9").asText()).isNotEmpty();
    }
  }

  @Test
  void onlyTheDocumentItselfMatches() {
    Documents documents = new Documents(1, 1024);
    byte[] stored =
        new String(documents.json(7), US_ASCII).replace("}", ",\"_ts\":1}").getBytes(US_ASCII);

    assertThat(documents.matches(7, stored)).isTrue();
    assertThat(documents.matches(8, stored)).isFalse();
    assertThat(new Documents(2, 1024).matches(7, stored)).isFalse();
    stored[1000] ^= 1;
    assertThat(documents.matches(7, stored)).isFalse();
  }
}
