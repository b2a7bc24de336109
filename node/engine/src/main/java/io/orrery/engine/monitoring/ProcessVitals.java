package io.orrery.engine.monitoring;

import com.sun.management.UnixOperatingSystemMXBean;
import io.orrery.proto.api.Vitals;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryType;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** What this process holds of the machine, native threads and memory included. */
public final class ProcessVitals {
  private ProcessVitals() {}

  public static Vitals.Builder read() {
    List<String> status = status();
    Vitals.Builder vitals =
        Vitals.newBuilder()
            .setResidentBytes(figure(status, "VmRSS:") << 10)
            .setThreads((int) figure(status, "Threads:"))
            .setHeapBytes(
                ManagementFactory.getMemoryPoolMXBeans().stream()
                    .filter(
                        pool ->
                            pool.getType() == MemoryType.HEAP && !pool.getName().contains("Eden"))
                    .mapToLong(pool -> pool.getUsage().getUsed())
                    .sum());
    if (ManagementFactory.getOperatingSystemMXBean() instanceof UnixOperatingSystemMXBean unix) {
      vitals.setOpenFiles(unix.getOpenFileDescriptorCount()).setCpuNanos(unix.getProcessCpuTime());
    }
    return vitals;
  }

  private static List<String> status() {
    try {
      return Files.readAllLines(Path.of("/proc/self/status"));
    } catch (IOException notLinux) {
      return List.of();
    }
  }

  private static long figure(List<String> status, String name) {
    return status.stream()
        .filter(line -> line.startsWith(name))
        .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")))
        .sum();
  }
}
