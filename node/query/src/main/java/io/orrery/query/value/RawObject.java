package io.orrery.query.value;

import static io.orrery.query.value.Atom.UNDEFINED;

import com.google.protobuf.ByteString;
import com.google.protobuf.UnsafeByteOperations;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * An object within compact JSON. Only the properties that are asked for get parsed, and of two with
 * one name the first counts. One thread at a time uses it.
 */
final class RawObject extends JsonObject {
  private static final int[] NONE = {};

  private final byte[] json;
  private final int start;

  /** Zero until it is needed. */
  private int end;

  /** Where the members that have been passed start, so that no value is skipped twice. */
  private int[] names = NONE;

  private int known;

  RawObject(byte[] json, int start, int end) {
    this.json = json;
    this.start = start;
    this.end = end;
  }

  @Override
  ByteString stored() {
    return UnsafeByteOperations.unsafeWrap(json, start, (int) weight());
  }

  @Override
  public long weight() {
    if (end == 0) {
      end = CompactJson.skip(json, start);
    }
    return (long) end - start;
  }

  @Override
  public Value get(PropertyName name) {
    for (int i = 0, value = 0; i < known || findMember(-value); i++) {
      value = CompactJson.valueOf(json, names[i], name);
      if (value > 0) {
        return CompactJson.read(json, value, 0);
      }
    }
    return UNDEFINED;
  }

  @Override
  public Map<String, Value> members() {
    Map<String, Value> members = new LinkedHashMap<>();
    for (int at = start; json[at] != '}' && json[at + 1] != '}'; ) {
      int colon = CompactJson.skip(json, at + 1);
      String name = CompactJson.string(json, at + 1, colon);
      at = CompactJson.skip(json, colon + 1);
      members.putIfAbsent(name, CompactJson.read(json, colon + 1, at));
    }
    return members;
  }

  /** Notes the first member, or the one after the value that starts here, if there is one. */
  private boolean findMember(int lastValue) {
    int before = known == 0 ? start : CompactJson.skip(json, lastValue);
    if (json[before] == '}' || json[before + 1] == '}') {
      return false;
    }
    if (known == names.length) {
      names = Arrays.copyOf(names, Math.max(16, 2 * known));
    }
    names[known++] = before + 1;
    return true;
  }
}
