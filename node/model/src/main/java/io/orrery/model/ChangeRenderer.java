package io.orrery.model;

import com.google.protobuf.ByteString;
import io.orrery.proto.catalog.Container;
import io.orrery.proto.log.Mutation;
import io.orrery.proto.peer.Change;
import java.util.List;
import java.util.Locale;

/** Turns a container's changes into the JSON of the change feed. Thread-safe. */
public final class ChangeRenderer {
  private final ItemRenderer items;
  private final List<String> keyNames;

  public ChangeRenderer(Container container, ItemRenderer items) {
    this.items = items;
    keyNames =
        container.getKeyPathsList().stream()
            .map(path -> String.join("/", KeyPaths.names(path)))
            .toList();
  }

  /** The item as it now is, with the LSN of its last write. */
  public ByteString latest(Change change) {
    return new JsonText()
        .number("_lsn", change.getLsn())
        .appendTo(items.render(change.getMutation().getItem()));
  }

  /** The item in an envelope. Only with {@code allVersions} is it known what happened to it. */
  public ByteString enveloped(Change change, boolean allVersions) {
    Mutation mutation = change.getMutation();
    JsonText metadata =
        new JsonText().number("lsn", change.getLsn()).number("crts", change.getTimestamp());
    if (!allVersions) {
      return envelope(latest(change), ByteString.EMPTY, metadata);
    }
    metadata.text("operationType", mutation.getKind().name().toLowerCase(Locale.ROOT));
    ByteString previous = ByteString.EMPTY;
    if (change.hasBefore()) {
      metadata.number("previousImageLSN", change.getBefore().getLsn());
      previous = ByteString.copyFromUtf8(",\"previous\":").concat(items.render(change.getBefore()));
    }
    if (mutation.getKind() != Mutation.Kind.DELETE) {
      return envelope(items.render(mutation.getItem()), previous, metadata);
    }
    JsonText key = new JsonText();
    for (int level = 0; level < mutation.getKey().getValuesCount(); level++) {
      key.json(keyNames.get(level), PartitionKeys.valueToJson(mutation.getKey().getValues(level)));
    }
    metadata
        .json("timeToLiveExpired", Boolean.toString(mutation.getExpired()))
        .text("id", mutation.getId())
        .json("partitionKey", key.toString());
    return envelope(ByteString.copyFromUtf8("{}"), previous, metadata);
  }

  private static ByteString envelope(ByteString current, ByteString previous, JsonText metadata) {
    return ByteString.copyFromUtf8("{\"current\":")
        .concat(current)
        .concat(previous)
        .concat(ByteString.copyFromUtf8(",\"metadata\":" + metadata + "}"));
  }
}
