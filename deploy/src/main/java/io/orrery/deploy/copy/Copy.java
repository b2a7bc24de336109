package io.orrery.deploy.copy;

import com.google.protobuf.ByteString;
import io.orrery.client.ItemId;

/**
 * One version of a source item, on its way to the target.
 *
 * @param of names the item in the source
 * @param home where it belongs
 * @param refuge where it goes while another item is at its home
 * @param members its properties as JSON, without braces, the id and the origin
 */
record Copy(String of, ItemId home, ItemId refuge, ByteString members) {}
