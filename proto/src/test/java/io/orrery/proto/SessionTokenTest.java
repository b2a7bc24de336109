package io.orrery.proto;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SessionTokenTest {
  @Test
  void parsesListsAndRegionCounters() {
    assertThat(SessionToken.parseAll("0:1#57#1=20#2=9, 12:3#3298534883329"))
        .containsExactly(
            new SessionToken("0", 1, 57, Map.of(1, 20L, 2, 9L)),
            new SessionToken("12", 3, 3298534883329L));
    assertThat(SessionToken.parseAll("")).isEmpty();
    assertThat(new SessionToken("0", 1, 57)).hasToString("0:1#57");
  }

  @Test
  void mergesTheCountersOfOneEpoch() {
    List<SessionToken> tokens = SessionToken.parseAll("0:1#57#1=20#2=9,0:1#50#1=3#2=11");
    assertThat(tokens.get(0).merge(tokens.get(1))).hasToString("0:1#57#1=20#2=11");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "x",
        "0:57",
        ":1#2",
        "0:#2",
        "0:1#",
        "0:1#-2",
        "0:a#2",
        "0:1#2#",
        "0:1#2#3",
        "0:1#2#a=1",
        "0:1#99999999999999999999"
      })
  void refusesMalformedTokens(String token) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> SessionToken.parseAll("1:1#1," + token))
        .withMessageContaining("'" + token + "' is malformed");
  }

  @Test
  void mergeKeepsTheLaterPosition() {
    SessionToken lost = new SessionToken("0", 1, 90);
    SessionToken promoted = new SessionToken("0", 2, 60);
    assertThat(lost.merge(promoted)).isEqualTo(promoted.merge(lost)).isEqualTo(promoted);
    assertThat(new SessionToken("0", 1, 5).merge(lost)).isEqualTo(lost);
    assertThatIllegalArgumentException().isThrownBy(() -> lost.merge(new SessionToken("1", 1, 1)));
  }
}
