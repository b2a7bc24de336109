package io.orrery.query.index;

import io.orrery.proto.log.Item;

/** An item, and the array that holds its body, so that the body can be read in place. */
public final class StoredItem {
  private final Item item;
  private final byte[] bytes;

  /** The array must end with the item's body. */
  public StoredItem(Item item, byte[] bytes) {
    this.item = item;
    this.bytes = bytes;
  }

  public static StoredItem of(Item item) {
    return new StoredItem(item, item.getBody().toByteArray());
  }

  public Item item() {
    return item;
  }

  /** The body runs from {@link #offset} to the end. Not a copy. */
  public byte[] bytes() {
    return bytes;
  }

  public int offset() {
    return bytes.length - item.getBody().size();
  }
}
