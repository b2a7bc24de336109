package io.orrery.server.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.orrery.proto.api.ConsistencyLevel;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SpellingsTest {
  @ParameterizedTest
  @CsvSource({"0,0", "200ms,200", "1.5s,1500", "2 m,120000", "24h,86400000", "1D,86400000"})
  void readsDurations(String text, long millis) {
    assertThat(Spellings.duration(text)).hasMillis(millis);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "200", "-1s", "0.5ms", "5 weeks", "999999999999999d"})
  void refusesADurationThatWouldBeAGuess(String text) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Spellings.duration(text))
        .withMessageContaining("such as 200ms");
  }

  @Test
  void readsSizes() {
    assertThat(Spellings.size("1.5GiB")).isEqualTo(3L << 29);
    assertThatIllegalArgumentException().isThrownBy(() -> Spellings.size("1GB"));
  }

  @Test
  void levelsAreSpelledAsInAzure() {
    assertThat(Spellings.of(ConsistencyLevel.BOUNDED_STALENESS)).isEqualTo("BoundedStaleness");
    assertThat(Spellings.level("consistentprefix")).isEqualTo(ConsistencyLevel.CONSISTENT_PREFIX);
    assertThatIllegalArgumentException().isThrownBy(() -> Spellings.level("AccountDefault"));
  }
}
