package io.orrery.deploy.items;

import static com.google.common.base.Preconditions.checkArgument;
import static io.orrery.model.OrreryException.badRequest;

import com.fasterxml.jackson.core.JsonToken;
import com.google.protobuf.ByteString;
import io.orrery.model.KeyPaths;
import io.orrery.model.PartitionKeys;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** A top-level property whose value is other fields of the item, joined. */
public final class SyntheticKey {
  private final String property;
  private final List<String> paths;
  private final Map<String, List<String>> names = new LinkedHashMap<>();
  private final String separator;

  public SyntheticKey(String property, List<String> paths, String separator) {
    this.property = property;
    this.paths = List.copyOf(paths);
    this.separator = separator;
    paths.forEach(path -> names.put(path, KeyPaths.names(path)));
  }

  /** For the partition key of a container that has these {@code keyPaths}. */
  public static SyntheticKey at(List<String> keyPaths, List<String> joined, String separator) {
    List<String> key = KeyPaths.names(keyPaths.get(0));
    checkArgument(
        keyPaths.size() == 1 && key.size() == 1 && !key.get(0).equals("id"),
        "With --join, the partition key must be one new top-level property, such as /key.");
    return new SyntheticKey(key.get(0), joined, separator);
  }

  public String property() {
    return property;
  }

  public List<String> paths() {
    return paths;
  }

  /** Those of the paths at which the item has a value. */
  public List<String> pathsIn(List<Member> item) {
    return paths.stream().filter(path -> find(item, path) != null).toList();
  }

  /** Throws a 400 if a field cannot be joined, or the item has another value for the property. */
  public String valueFor(List<Member> item) {
    StringJoiner joined = new StringJoiner(separator);
    paths.forEach(path -> joined.add(text(path, find(item, path))));
    String value = joined.toString();
    Member own = find(item, List.of(property));
    if (own != null && !(own.kind() == JsonToken.VALUE_STRING && own.text().equals(value))) {
      throw badRequest("It already has another value at " + property + ".");
    }
    return value;
  }

  public ByteString addTo(List<Member> item) {
    return Member.object(
        Member.allBut(Set.of(property), item).concat(Member.of(property, valueFor(item))));
  }

  private @Nullable Member find(List<Member> item, String path) {
    return find(item, names.getOrDefault(path, List.of()));
  }

  private static @Nullable Member find(List<Member> object, List<String> path) {
    for (Member member : object) {
      if (member.name().equals(path.get(0))) {
        if (path.size() == 1) {
          // As in a partition key, an empty object stands for no value.
          boolean empty = member.kind() == JsonToken.START_OBJECT && member.value().size() == 2;
          return empty ? null : member;
        }
        return member.kind() == JsonToken.START_OBJECT
            ? find(Member.allOf(member.value()), path.subList(1, path.size()))
            : null;
      }
    }
    return null;
  }

  private static String text(String path, @Nullable Member field) {
    if (field == null) {
      return "";
    }
    if (field.kind().isStructStart()) {
      throw badRequest(
          "The value at " + path + " must be a string, a number, true, false or null.");
    }
    if (field.kind() != JsonToken.VALUE_NUMBER_FLOAT) {
      return field.text();
    }
    // 7.0 and 7 are one partition key, so they are one part of it too.
    String array = PartitionKeys.toJson(PartitionKeys.fromJson("[" + field.text() + "]"));
    return array.substring(1, array.length() - 1);
  }
}
