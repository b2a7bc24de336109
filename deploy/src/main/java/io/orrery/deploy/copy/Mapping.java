package io.orrery.deploy.copy;

import static com.google.common.base.Preconditions.checkArgument;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.hash.Hashing;
import com.google.protobuf.ByteString;
import io.orrery.client.Item;
import io.orrery.client.ItemId;
import io.orrery.client.Key;
import io.orrery.model.Document;
import io.orrery.model.DocumentParser;
import io.orrery.model.KeyPaths;
import io.orrery.model.OrreryException;
import io.orrery.model.PartitionKeys;
import io.orrery.proto.api.KeyValue;
import io.orrery.proto.api.PartitionKey;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** Says what an item of the source becomes in the target. Its other bytes stay as they are. */
final class Mapping {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final int KEPT_ID_CHARS = 200;
  private static final int HASH_DIGITS = 24;

  private final DocumentParser source;
  private final DocumentParser target;
  private final List<List<String>> targetPaths;
  private final List<DocumentParser> joined;
  private final String separator;
  private final Set<String> replaced = new HashSet<>(List.of("id", Origin.PROPERTY));

  Mapping(List<String> sourceKey, List<String> targetKey, CopyPlan plan) {
    source = new DocumentParser(sourceKey);
    target = new DocumentParser(targetKey);
    targetPaths = targetKey.stream().map(KeyPaths::names).toList();
    joined = plan.joinedPaths().stream().map(path -> new DocumentParser(List.of(path))).toList();
    separator = plan.separator();
    checkArgument(
        targetPaths.stream().noneMatch(path -> path.get(0).equals(Origin.PROPERTY)),
        "The property %s is the copy's own, and cannot be a partition key.",
        Origin.PROPERTY);
    if (!joined.isEmpty()) {
      checkArgument(
          targetPaths.size() == 1 && targetPaths.get(0).size() == 1 && replaced.add(keyProperty()),
          "With --join, the partition key must be one new top-level property, such as /key.");
    }
  }

  /** Throws a {@link CopyException} if the item can have no place in the target. */
  Copy ofSource(Item item) {
    Document original = source.parse(ByteString.copyFrom(item.bytes()));
    String name = name(original.id(), original.key());
    try {
      PartitionKey key = target.parse(original.body()).key();
      ByteString members = membersOf(original.body(), replaced);
      if (!joined.isEmpty()) {
        String value = join(original.body());
        KeyValue own = key.getValues(0);
        if (!own.equals(KeyValue.getDefaultInstance())
            && !(own.hasText() && own.getText().equals(value))) {
          throw new CopyException(name, "It already has another value at " + keyProperty());
        }
        key = Key.of(value).message();
        members = members.concat(member(keyProperty(), value));
      }
      return copy(name, key, members);
    } catch (OrreryException e) {
      throw new CopyException(name, String.valueOf(e.getMessage()));
    }
  }

  String sourceName(Item item) {
    Document original = source.parse(ByteString.copyFrom(item.bytes()));
    return name(original.id(), original.key());
  }

  /** For an item that the copy wrote, at its home or at its refuge. */
  Copy ofTarget(Item item) {
    Document stored = target.parse(ByteString.copyFrom(item.bytes()));
    return copy(
        Origin.read(item).of(),
        stored.key(),
        membersOf(stored.body(), Set.of("id", Origin.PROPERTY)));
  }

  static byte[] render(Copy copy, boolean displaced, int pass) {
    Origin origin = new Origin(copy.of(), pass, displaced ? name(copy.home()) : null);
    return ByteString.copyFromUtf8("{")
        .concat(member("id", (displaced ? copy.refuge() : copy.home()).id()).substring(1))
        .concat(copy.members())
        .concat(member(Origin.PROPERTY, origin))
        .concat(ByteString.copyFromUtf8("}"))
        .toByteArray();
  }

  static String name(ItemId item) {
    return name(item.id(), item.key().message());
  }

  /** An id holds no slash, so two items never share this. */
  private static String name(String id, PartitionKey key) {
    return id + "/" + PartitionKeys.toJson(key);
  }

  private Copy copy(String name, PartitionKey key, ByteString members) {
    String id = name.substring(0, name.indexOf('/'));
    int kept = Math.min(KEPT_ID_CHARS, id.codePointCount(0, id.length()));
    String hash = Hashing.sha256().hashString(name, UTF_8).toString().substring(0, HASH_DIGITS);
    String otherId = id.substring(0, id.offsetByCodePoints(0, kept)) + "~" + hash;
    return new Copy(name, place(id, key), place(otherId, key), members);
  }

  /** Where the id is part of the partition key, another id means another key. */
  private ItemId place(String id, PartitionKey key) {
    int level = targetPaths.indexOf(List.of("id"));
    KeyValue.Builder value = KeyValue.newBuilder().setText(id);
    return new ItemId(
        id, new Key(level < 0 ? key : key.toBuilder().setValues(level, value).build()));
  }

  private String keyProperty() {
    return targetPaths.get(0).get(0);
  }

  private String join(ByteString body) {
    return joined.stream()
        .map(field -> text(field.parse(body).key()))
        .collect(Collectors.joining(separator));
  }

  private static String text(PartitionKey field) {
    KeyValue value = field.getValues(0);
    if (value.hasText() || value.equals(KeyValue.getDefaultInstance())) {
      return value.getText();
    }
    String array = PartitionKeys.toJson(field);
    return array.substring(1, array.length() - 1);
  }

  /** The properties of a compact object, each after a comma. */
  private static ByteString membersOf(ByteString object, Set<String> leftOut) {
    ByteString.Output members = ByteString.newOutput(object.size());
    byte[] bytes = object.toByteArray();
    try (JsonParser parser = JSON.createParser(bytes)) {
      parser.nextToken();
      for (String name = parser.nextFieldName(); name != null; ) {
        boolean kept = !leftOut.contains(name);
        int start = (int) parser.currentTokenLocation().getByteOffset();
        parser.nextToken();
        parser.skipChildren();
        name = parser.nextFieldName();
        int next =
            name == null ? bytes.length : (int) parser.currentTokenLocation().getByteOffset();
        if (kept) {
          members.write(',');
          members.write(bytes, start, next - 1 - start);
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return members.toByteString();
  }

  private static ByteString member(String name, Object value) {
    return ByteString.copyFromUtf8("," + JSON.valueToTree(name) + ":" + JSON.valueToTree(value));
  }
}
