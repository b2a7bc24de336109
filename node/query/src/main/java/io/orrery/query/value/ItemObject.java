package io.orrery.query.value;

import com.google.protobuf.ByteString;
import io.orrery.model.ItemRenderer;
import io.orrery.proto.log.Item;
import io.orrery.query.index.StoredItem;
import java.util.Map;
import java.util.Set;

/** A stored item with its system properties, which are made only if they are asked for. */
public final class ItemObject extends JsonObject {
  private static final Set<String> RENDERED = Set.of("_rid", "_self", "_etag", "_attachments");

  private final StoredItem stored;
  private final RawObject body;
  private final ItemRenderer renderer;

  public ItemObject(StoredItem stored, ItemRenderer renderer) {
    this.stored = stored;
    this.renderer = renderer;
    body = new RawObject(stored.bytes(), stored.offset(), stored.bytes().length);
  }

  public long number() {
    return stored.item().getNumber();
  }

  @Override
  ByteString stored() {
    return renderer.render(stored.item());
  }

  @Override
  public long weight() {
    return body.weight();
  }

  @Override
  public Value get(PropertyName name) {
    if (!name.text.startsWith("_")) {
      return body.get(name);
    }
    if (name.text.equals("_ts")) {
      return Num.of(stored.item().getTimestamp());
    }
    return RENDERED.contains(name.text) ? systemProperties().get(name) : body.get(name);
  }

  @Override
  public Map<String, Value> members() {
    return CompactJson.read(stored()).members();
  }

  private Value systemProperties() {
    Item bare = stored.item().toBuilder().setBody(ByteString.copyFromUtf8("{\"id\":0}")).build();
    return CompactJson.read(renderer.render(bare));
  }
}
