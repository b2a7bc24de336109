package io.orrery.deploy.shipped;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Needs the built distribution, and MongoDB 8's mongod on the PATH. */
@Tag("extended")
class BenchVersusTest {
  @TempDir Path folder;

  @Test
  void runsEveryWorkloadOnBothSystems() throws Exception {
    String report =
        Program.run(
            folder,
            Program.ROOT.resolve("deploy/target/orrery/bin/orrery"),
            "bench",
            "--vs=mongodb",
            "--json",
            "--items=500",
            "--concurrency=4",
            "--warmup=0s",
            "--duration=500ms");

    JsonNode results = new ObjectMapper().readTree(report).get("results");

    assertThat(results)
        .extracting(result -> result.get("workload").asText())
        .containsExactly(
            "indexed-query", "scan", "read", "strong-read", "ycsb-b", "ycsb-a", "write", "bulk");
    for (JsonNode result : results) {
      assertThat(result.get("ratio").asDouble())
          .isCloseTo(
              result.at("/orrery/opsPerSecond").asDouble()
                  / result.at("/mongodb/opsPerSecond").asDouble(),
              within(0.01));
      assertThat(result.at("/orrery/concurrency")).isEqualTo(result.at("/mongodb/concurrency"));
      for (JsonNode side : List.of(result.get("orrery"), result.get("mongodb"))) {
        assertThat(side.get("operations").asLong()).isPositive();
        assertThat(side.at("/halfRateLatencyMillis/p99").asDouble()).isPositive();
        assertThat(side.get("serverCpuMicrosPerOp").isNumber()).isTrue();
        assertThat(side.get("serverMemoryMegabytes").isNumber()).isTrue();
      }
    }
  }
}
