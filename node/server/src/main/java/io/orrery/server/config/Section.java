package io.orrery.server.config;

import com.google.common.base.Ascii;
import com.google.common.base.Splitter;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;
import org.yaml.snakeyaml.reader.UnicodeReader;

/**
 * One mapping of a YAML file, with the environment laid over it: {@code ORRERY_CLIENTS_REGION_PORT}
 * replaces {@code clients.regionPort}. Values stay text until they are asked for, so YAML never
 * guesses their type. A mistake is an {@link IllegalArgumentException} that names its key.
 */
final class Section {
  private static final int MAX_FILE_BYTES = 1 << 20;
  private static final Splitter COMMAS = Splitter.on(',').trimResults().omitEmptyStrings();

  private final Path file;
  private final Map<String, String> environment;

  /** Empty at the top, and otherwise ends with a dot. */
  private final String prefix;

  private final Map<String, NodeTuple> entries = new LinkedHashMap<>();

  private Section(Path file, Map<String, String> environment, String prefix, List<NodeTuple> all) {
    this.file = file;
    this.environment = environment;
    this.prefix = prefix;
    for (NodeTuple entry : all) {
      String key = entry.getKeyNode() instanceof ScalarNode name ? name.getValue() : "?";
      if (entries.put(key, entry) != null) {
        throw mistake(key, "it is given twice");
      }
    }
  }

  static Section read(Path file, Map<String, String> environment) throws IOException {
    if (Files.isDirectory(file)) {
      throw new IOException(file + " is a folder, not a configuration file");
    }
    byte[] content;
    try (InputStream in = Files.newInputStream(file)) {
      content = in.readNBytes(MAX_FILE_BYTES + 1);
    }
    if (content.length > MAX_FILE_BYTES) {
      throw new IOException(file + " is larger than 1 MiB");
    }
    Node top;
    try {
      top = new Yaml().compose(new UnicodeReader(new ByteArrayInputStream(content)));
    } catch (MarkedYAMLException e) {
      throw new IllegalArgumentException(
          file + ", " + YamlMistake.describe(e, new String(content, StandardCharsets.UTF_8)));
    } catch (YAMLException e) {
      throw new IllegalArgumentException(file + " is not YAML in UTF-8: " + e.getMessage(), e);
    }
    if (top != null && !(top instanceof MappingNode)) {
      throw new IllegalArgumentException(file + " should hold keys, such as 'name: west-1'");
    }
    return new Section(file, environment, "", entriesOf(top));
  }

  /** Refuses any other key, and within a section, any other variable with the section's prefix. */
  Section allowing(String... keys) {
    List<String> allowed = List.of(keys);
    String problem = "no such key; the keys here are " + String.join(", ", allowed);
    for (String key : entries.keySet()) {
      if (!allowed.contains(key)) {
        throw mistake(key, problem);
      }
    }
    List<String> variables = allowed.stream().map(this::variable).toList();
    // Below the first level, one section's prefix can begin another's: west and west-us.
    if (!prefix.isEmpty() && prefix.indexOf('.') == prefix.length() - 1) {
      for (String variable : environment.keySet()) {
        if (variable.startsWith(variable("")) && !variables.contains(variable)) {
          throw new IllegalArgumentException(variable + ": " + problem);
        }
      }
    }
    return this;
  }

  /** In the file's order. */
  Set<String> keys() {
    return new LinkedHashSet<>(entries.keySet());
  }

  /** Empty if the file leaves it out. */
  Section section(String key) {
    Node value = valueOf(key);
    if (value != null && !(value instanceof MappingNode)) {
      throw mistake(key, "expected keys beneath it");
    }
    return new Section(file, environment, prefix + key + ".", entriesOf(value));
  }

  <T> Optional<T> optional(String key, Function<String, T> parser) {
    String text = override(key);
    Node value = valueOf(key);
    if (text == null && value != null) {
      text = textOf(key, value);
    }
    return text == null ? Optional.empty() : Optional.of(parse(key, text, parser));
  }

  <T> T required(String key, Function<String, T> parser) {
    return optional(key, parser).orElseThrow(() -> mistake(key, "it is required"));
  }

  /** A YAML list, or values between commas. */
  <T> List<T> list(String key, Function<String, T> parser) {
    List<String> texts = new ArrayList<>();
    if (override(key) == null && valueOf(key) instanceof SequenceNode values) {
      values.getValue().forEach(value -> texts.add(textOf(key, value)));
    } else {
      optional(key, COMMAS::splitToList).ifPresent(texts::addAll);
    }
    return texts.stream().map(text -> parse(key, text, parser)).toList();
  }

  /** A path in the file starts from the file's folder, and one in a variable from the current. */
  Optional<Path> path(String key) {
    return optional(key, override(key) == null ? file::resolveSibling : Path::of);
  }

  <T> T parse(String key, String text, Function<String, T> parser) {
    try {
      return parser.apply(text);
    } catch (IllegalArgumentException e) {
      throw mistake(key, String.valueOf(e.getMessage()));
    }
  }

  IllegalArgumentException mistake(String key, String problem) {
    NodeTuple entry = entries.get(key);
    String place = file.toString();
    if (override(key) != null) {
      place = variable(key);
    } else if (entry != null) {
      place += ", line " + (entry.getKeyNode().getStartMark().getLine() + 1);
    }
    return new IllegalArgumentException(place + ": " + prefix + key + ": " + problem);
  }

  private String textOf(String key, Node value) {
    if (value instanceof ScalarNode scalar) {
      return scalar.getValue();
    }
    throw mistake(key, "expected a single value");
  }

  private @Nullable Node valueOf(String key) {
    NodeTuple entry = entries.get(key);
    return entry == null || entry.getValueNode().getTag().equals(Tag.NULL)
        ? null
        : entry.getValueNode();
  }

  /** An empty variable counts as absent, which is how Compose passes on one that is not set. */
  private @Nullable String override(String key) {
    String text = environment.get(variable(key));
    return text == null || text.isEmpty() ? null : text;
  }

  private String variable(String key) {
    String words = (prefix + key).replaceAll("(?<=[a-z])(?=[A-Z])|[.-]", "_");
    return "ORRERY_" + Ascii.toUpperCase(words);
  }

  private static List<NodeTuple> entriesOf(@Nullable Node node) {
    return node instanceof MappingNode mapping ? mapping.getValue() : List.of();
  }
}
