package io.orrery.deploy.copy;

import static com.google.common.base.Preconditions.checkArgument;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import com.google.protobuf.ByteString;
import io.orrery.client.Item;
import io.orrery.client.ItemId;
import io.orrery.client.Key;
import io.orrery.deploy.items.Member;
import io.orrery.deploy.items.SyntheticKey;
import io.orrery.model.Document;
import io.orrery.model.DocumentParser;
import io.orrery.model.KeyPaths;
import io.orrery.model.OrreryException;
import io.orrery.model.PartitionKeys;
import io.orrery.proto.api.KeyValue;
import io.orrery.proto.api.PartitionKey;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Says what an item of the source becomes in the target. Its other bytes stay as they are. */
final class Mapping {
  private static final int KEPT_ID_CHARS = 200;
  private static final int HASH_DIGITS = 24;

  private final DocumentParser source;
  private final DocumentParser target;
  private final List<List<String>> targetPaths;
  private final @Nullable SyntheticKey synthetic;
  private final Set<String> replaced = new HashSet<>(List.of("id", Origin.PROPERTY));

  Mapping(List<String> sourceKey, List<String> targetKey, CopyPlan plan) {
    source = new DocumentParser(sourceKey);
    target = new DocumentParser(targetKey);
    targetPaths = targetKey.stream().map(KeyPaths::names).toList();
    checkArgument(
        targetPaths.stream().noneMatch(path -> path.get(0).equals(Origin.PROPERTY)),
        "The property %s is the copy's own, and cannot be a partition key.",
        Origin.PROPERTY);
    synthetic =
        plan.joinedPaths().isEmpty()
            ? null
            : SyntheticKey.at(targetKey, plan.joinedPaths(), plan.separator());
    if (synthetic != null) {
      replaced.add(synthetic.property());
    }
  }

  /** Throws a {@link CopyException} if the item can have no place in the target. */
  Copy ofSource(Item item) {
    Document original = source.parse(ByteString.copyFrom(item.bytes()));
    String name = name(original.id(), original.key());
    try {
      PartitionKey key = target.parse(original.body()).key();
      List<Member> own = Member.allOf(original.body());
      ByteString members = Member.allBut(replaced, own);
      if (synthetic != null) {
        String value = synthetic.valueFor(own);
        key = Key.of(value).message();
        members = members.concat(Member.of(synthetic.property(), value));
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
        Member.allBut(Set.of("id", Origin.PROPERTY), Member.allOf(stored.body())));
  }

  static byte[] render(Copy copy, boolean displaced, int pass) {
    Origin origin = new Origin(copy.of(), pass, displaced ? name(copy.home()) : null);
    return Member.object(
            Member.of("id", (displaced ? copy.refuge() : copy.home()).id())
                .concat(copy.members())
                .concat(Member.of(Origin.PROPERTY, origin)))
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
}
