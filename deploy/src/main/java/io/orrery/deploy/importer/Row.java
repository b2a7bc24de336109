package io.orrery.deploy.importer;

import com.google.protobuf.ByteString;

/**
 * One item of the file, as compact JSON.
 *
 * @param number counts the file's items from 1, since a line may hold many
 */
record Row(long number, long line, ByteString json, IdSource idSource) {
  Row with(ByteString changed) {
    return new Row(number, line, changed, idSource);
  }

  enum IdSource {
    GIVEN,
    /** The file has a number, and the id is its digits. */
    NUMBER,
    /** The file has none, and the id is a hash of the item. */
    CONTENT
  }
}
