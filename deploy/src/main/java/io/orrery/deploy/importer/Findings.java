package io.orrery.deploy.importer;

import io.orrery.model.Document;
import io.orrery.proto.api.KeyValue;

/** What the first pass learns of a file. */
final class Findings {
  long rows;
  long numericIds;
  long derivedIds;
  long withoutKey;
  long superseded;
  String firstCollision = "";

  /** Whether the first row has the partition key's property, but in another case. */
  boolean keyCaseDiffers;

  void count(Row row, Document document) {
    rows++;
    numericIds += row.idSource() == Row.IdSource.NUMBER ? 1 : 0;
    derivedIds += row.idSource() == Row.IdSource.CONTENT ? 1 : 0;
    withoutKey += document.key().getValuesList().contains(KeyValue.getDefaultInstance()) ? 1 : 0;
  }
}
