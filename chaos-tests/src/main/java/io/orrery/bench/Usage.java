package io.orrery.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What some processes have used. A figure is null if there are none, or the system does not tell.
 */
record Usage(List<ProcessHandle> processes) {
  static final Usage THIS_PROCESS = new Usage(List.of(ProcessHandle.current()));

  @Nullable Duration cpu() {
    Duration sum = Duration.ZERO;
    for (ProcessHandle process : processes) {
      Duration used = process.info().totalCpuDuration().orElse(null);
      if (used == null) {
        return null;
      }
      sum = sum.plus(used);
    }
    return processes.isEmpty() ? null : sum;
  }

  @Nullable Long residentMegabytes() {
    long kilobytes = 0;
    for (ProcessHandle process : processes) {
      try {
        for (String line : Files.readAllLines(Path.of("/proc/" + process.pid() + "/status"))) {
          if (line.startsWith("VmRSS:")) {
            kilobytes += Long.parseLong(line.replaceAll("\\D", ""));
          }
        }
      } catch (IOException notLinux) {
        return null;
      }
    }
    return processes.isEmpty() ? null : kilobytes / 1024;
  }
}
