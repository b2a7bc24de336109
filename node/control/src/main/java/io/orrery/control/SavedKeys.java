package io.orrery.control;

import io.orrery.proto.catalog.NodeFile;
import io.orrery.proto.catalog.StoredKeys;
import java.io.IOException;
import java.nio.file.Path;

/** The way back in for an operator who has a node's disk but no key. */
public final class SavedKeys {
  private SavedKeys() {}

  /** Reads without changing anything, so the node may be running. */
  public static StoredKeys in(Path nodeFolder) throws IOException {
    Path file = nodeFolder.resolve(NodeFolder.FILE);
    byte[] record =
        ChecksummedFile.read(file).orElseThrow(() -> new IOException(file + " is damaged"));
    return NodeFile.parseFrom(record).getCatalog().getKeys();
  }
}
