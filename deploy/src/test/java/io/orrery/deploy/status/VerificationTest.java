package io.orrery.deploy.status;

import static org.assertj.core.api.Assertions.assertThat;

import io.orrery.deploy.status.Verification.Verdict;
import io.orrery.proto.api.PartitionDigests;
import io.orrery.proto.api.ReplicaDigest;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class VerificationTest {
  @ParameterizedTest
  @CsvSource({
    "a, a, a, IDENTICAL",
    "a, a, b, DIFFERENT",
    "a, '', b, DIFFERENT",
    "a, a, '', UNANSWERED",
    "'', '', '', UNANSWERED"
  })
  void onlyEqualDigestsFromEveryReplicaPass(String one, String two, String three, Verdict verdict) {
    Verification result =
        Verification.of(List.of(partition("ok", "x"), partition("c", one, two, three)));

    assertThat(result.partitions().get(1).verdict()).isEqualTo(verdict);
    assertThat(result.identical()).isEqualTo(verdict == Verdict.IDENTICAL);
  }

  @Test
  void listsOnlyThePartitionsInDoubtAndKeepsTheirNamesPlain() {
    Verification result =
        Verification.of(List.of(partition("fine", "x"), partition("bad\u001b[2J", "a", "")));

    assertThat(result.describe())
        .contains("d/bad?[2J", "none: timed out")
        .doesNotContain("fine")
        .hasLineCount(3);
  }

  private static PartitionDigests partition(String container, String... digests) {
    PartitionDigests.Builder partition =
        PartitionDigests.newBuilder().setDatabase("d").setContainer(container);
    for (String digest : digests) {
      partition.addReplicas(
          ReplicaDigest.newBuilder()
              .setDigest(digest)
              .setProblem(digest.isEmpty() ? "timed out" : ""));
    }
    return partition.build();
  }
}
