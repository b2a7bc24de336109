package io.orrery.model;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

final class Refusals {
  private Refusals() {}

  static void assertRefused(int status, String messagePart, ThrowingCallable call) {
    assertThatThrownBy(call)
        .hasMessageContaining(messagePart)
        .isInstanceOfSatisfying(
            OrreryException.class, e -> assertThat(e.status()).isEqualTo(status));
  }
}
