package io.orrery.deploy.chaos;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.exc.MismatchedInputException;
import com.fasterxml.jackson.databind.exc.UnrecognizedPropertyException;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import com.google.common.base.Throwables;
import io.orrery.chaos.check.Promise;
import io.orrery.chaos.cluster.Topology;
import io.orrery.chaos.nemesis.Nemeses;
import io.orrery.chaos.nemesis.Strike;
import io.orrery.chaos.run.Plan;
import io.orrery.chaos.run.TimedSchedule;
import io.orrery.chaos.workload.Workloads;
import io.orrery.proto.api.ConsistencyLevel;
import io.orrery.proto.api.Policy;
import io.orrery.server.config.Spellings;
import io.orrery.server.config.YamlMistake;
import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.error.MarkedYAMLException;

/** A scenario as its YAML file spells it. */
record ScenarioFile(
    @Nullable Map<String, @Nullable Integer> regions,
    @Nullable String consistency,
    @Nullable String expect,
    @Nullable Long maxStalenessOps,
    @Nullable Integer maxStalenessSeconds,
    @Nullable String failover,
    @Nullable String wan,
    @Nullable String workload,
    @Nullable String client,
    @Nullable Integer rate,
    @Nullable Integer partitions,
    @Nullable String duration,
    @Nullable Long seed,
    @Nullable List<@Nullable Fault> faults) {
  private static final int MAX_BYTES = 1 << 20;

  record Fault(
      @Nullable String at,
      @JsonProperty("for") @Nullable String length,
      @Nullable String nemesis,
      @Nullable String target) {}

  static Plan read(Path file) throws IOException {
    if (Files.size(file) > MAX_BYTES || Files.isDirectory(file)) {
      throw new IOException(file + " is not a file of at most 1 MiB");
    }
    String text = "";
    try {
      text = Files.readString(file);
      ScenarioFile scenario =
          YAMLMapper.builder()
              .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
              .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
              .disable(DeserializationFeature.ACCEPT_FLOAT_AS_INT)
              .build()
              .readValue(text, ScenarioFile.class);
      return required(scenario, "regions").plan();
    } catch (CharacterCodingException e) {
      throw new IOException(file + " is not UTF-8 text", e);
    } catch (JsonProcessingException e) {
      throw new IOException(file + describe(e, text), e);
    } catch (IllegalArgumentException e) {
      throw new IOException(file + ": " + e.getMessage(), e);
    }
  }

  private static String describe(JsonProcessingException e, String text) {
    if (e instanceof UnrecognizedPropertyException unknown) {
      return ": unknown key '%s'; the keys there are %s"
          .formatted(unknown.getPropertyName(), unknown.getKnownPropertyIds());
    }
    for (Throwable cause : Throwables.getCausalChain(e)) {
      if (cause instanceof MarkedYAMLException yaml) {
        return ", " + YamlMistake.describe(yaml, text);
      }
    }
    JsonLocation at = e.getLocation();
    String line = at == null || at.getLineNr() < 1 ? "" : ", line " + at.getLineNr();
    if (e instanceof MismatchedInputException mismatch) {
      String path =
          mismatch.getPath().stream()
              .map(JsonMappingException.Reference::getFieldName)
              .filter(Objects::nonNull)
              .collect(Collectors.joining("."));
      return line
          + (path.isEmpty()
              ? ": expected one document of keys, such as 'duration: 30s'"
              : ": " + path + " has the wrong kind of value");
    }
    return line + ": not valid YAML: " + e.getOriginalMessage();
  }

  private Plan plan() {
    List<Topology.Region> places = new ArrayList<>();
    required(regions, "regions")
        .forEach(
            (name, size) ->
                places.add(new Topology.Region(name, required(size, "the size of " + name))));
    Bounds bounds = new Bounds();
    bounds.ops = requireNonNullElse(maxStalenessOps, bounds.ops);
    bounds.seconds = requireNonNullElse(maxStalenessSeconds, bounds.seconds);
    ConsistencyLevel level = Spellings.level(required(consistency, "consistency"));
    Policy policy =
        bounds.policy(
            level,
            Spellings.failoverMode(requireNonNullElse(failover, "default")),
            required(workload, "workload"));
    List<TimedSchedule.Cue> cues = new ArrayList<>();
    if (faults != null) {
      faults.forEach(fault -> cues.add(cue(required(fault, "each fault's nemesis"))));
    }
    return new Plan(
        new Topology(places, policy, Spellings.duration(requireNonNullElse(wan, "20ms"))),
        new Plan.Traffic(
            Workloads.named(required(workload, "workload")),
            client(requireNonNullElse(client, "orrery")),
            requireNonNullElse(rate, Plan.Traffic.DEFAULT_RATE),
            requireNonNullElse(partitions, Plan.Traffic.DEFAULT_PARTITIONS)),
        new TimedSchedule(cues, Spellings.duration(required(duration, "duration"))),
        Promise.of(expect == null ? level : Spellings.level(expect), policy),
        Plan.DEFAULT_RECOVERY,
        requireNonNullElse(seed, 1L));
  }

  private static TimedSchedule.Cue cue(Fault fault) {
    Duration length = Spellings.duration(requireNonNullElse(fault.length(), "0"));
    return new TimedSchedule.Cue(
        Spellings.duration(required(fault.at(), "each fault's 'at'")),
        new Strike.Order(
            Nemeses.named(required(fault.nemesis(), "each fault's nemesis")),
            requireNonNullElse(fault.target(), ""),
            length));
  }

  private static Plan.Client client(String name) {
    return switch (name) {
      case "orrery" -> Plan.Client.ORRERY;
      case "sdk" -> Plan.Client.SDK;
      case "direct" -> Plan.Client.DIRECT;
      default ->
          throw new IllegalArgumentException("client is orrery, sdk or direct, not '" + name + "'");
    };
  }

  private static <T> T required(@Nullable T value, String name) {
    if (value == null) {
      throw new IllegalArgumentException(name + " must be given");
    }
    return value;
  }
}
