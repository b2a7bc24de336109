package io.orrery.query.value;

import com.google.protobuf.ByteString;
import java.util.LinkedHashMap;
import java.util.Map;
import static io.orrery.query.value.Atom.UNDEFINED;
import com.google.protobuf.UnsafeByteOperations;

/** An object within compact JSON. Only the properties that are asked for get parsed. */
final class RawObject extends JsonObject {
  private final byte[] json;
  private final int start;

  /** Zero until it is needed. */
  private int end;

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
    return end - start;
  }

  @Override
  public Value get(PropertyName name) {
    int at = CompactJson.find(json, start, name);
    return at < 0 ? UNDEFINED : CompactJson.read(json, at, 0);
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
}
