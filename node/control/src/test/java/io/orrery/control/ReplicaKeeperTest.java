package io.orrery.control;

import static io.orrery.control.ReplicaKeeper.saysNothingOfTheFiles;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.junit.jupiter.api.Test;

class ReplicaKeeperTest {
  @Test
  void aBrokenInstallationIsNoReasonToRebuildAReplica() {
    assertThat(saysNothingOfTheFiles(new NoClassDefFoundError("io/orrery/Gone"))).isTrue();
    assertThat(saysNothingOfTheFiles(new IOException("cannot open", new UnsatisfiedLinkError())))
        .isTrue();
    assertThat(saysNothingOfTheFiles(new OutOfMemoryError())).isTrue();
    assertThat(saysNothingOfTheFiles(new IOException("Too many open files"))).isTrue();
  }

  @Test
  void otherFailuresCountAgainstIt() {
    assertThat(saysNothingOfTheFiles(new IOException("Input/output error"))).isFalse();
    assertThat(saysNothingOfTheFiles(new IllegalStateException("commit 7 does not follow 5")))
        .isFalse();
  }
}
