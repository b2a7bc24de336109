package io.orrery.deploy;

import io.orrery.client.ClusterFile;
import io.orrery.client.OrreryClient;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of every command that acts on a running cluster. Include it with {@code @Mixin}. */
final class ClusterOptions {
  static final String DEFAULT_DATA = "orrery-data";

  @Option(
      names = "--data",
      paramLabel = "DIR",
      description = "The folder that holds cluster.json (default: ./" + DEFAULT_DATA + ").")
  @Nullable Path data;

  @Option(
      names = "--endpoint",
      paramLabel = "URL",
      description = "The account endpoint, instead of --data.")
  @Nullable String endpoint;

  @Option(
      names = "--key",
      paramLabel = "KEY",
      description = "The account key (with --endpoint, the default is $$ORRERY_KEY).")
  @Nullable String key;

  @Option(
      names = "--ca",
      paramLabel = "FILE",
      description = "A PEM certificate to trust, instead of the JVM's trust store.")
  @Nullable Path caCertificate;

  @Option(names = "--json", description = "Print JSON.")
  boolean json;

  OrreryClient connect() throws IOException {
    return builder().build();
  }

  /** Options that are given beside {@code --data} replace what its cluster.json says. */
  OrreryClient.Builder builder() throws IOException {
    OrreryClient.Builder builder;
    if (endpoint == null) {
      builder = OrreryClient.builder(clusterFile());
    } else if (data != null) {
      ClusterFile cluster = clusterFile();
      builder =
          OrreryClient.builder()
              .endpoint(endpoint)
              .key(cluster.key())
              .caCertificate(Path.of(cluster.caCertificate()));
    } else {
      builder = OrreryClient.builder().endpoint(endpoint).key(keyForEndpoint());
    }
    if (key != null) {
      builder.key(key);
    }
    if (caCertificate != null) {
      builder.caCertificate(caCertificate);
    }
    return builder;
  }

  /** Where the cluster.json in use is; null if none is. */
  @Nullable Path folder() {
    return data == null && endpoint == null ? Path.of(DEFAULT_DATA) : data;
  }

  private String keyForEndpoint() {
    String given = key == null ? System.getenv("ORRERY_KEY") : key;
    if (given == null || given.isEmpty()) {
      throw new IllegalArgumentException("--endpoint needs --key, or ORRERY_KEY to be set");
    }
    return given;
  }

  private ClusterFile clusterFile() throws IOException {
    Path folder = Objects.requireNonNullElse(data, Path.of(DEFAULT_DATA));
    try {
      return ClusterFile.read(folder);
    } catch (NoSuchFileException e) {
      throw new IOException(
          "There is no %s in %s: start a cluster with 'orrery up', or give --data or --endpoint"
              .formatted(ClusterFile.NAME, folder),
          e);
    }
  }
}
