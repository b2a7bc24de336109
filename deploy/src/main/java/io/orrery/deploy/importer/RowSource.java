package io.orrery.deploy.importer;

import java.io.IOException;
import java.util.List;

/** A file's items, in whichever format. Each pass holds one of them at a time. */
interface RowSource {
  interface Visitor {
    void visit(Row row) throws IOException;
  }

  void forEach(Visitor visitor) throws IOException;

  /** Whether the last pass met an array or a header, so that even no rows make sense. */
  boolean isList();

  /** What the user should know of how the file was understood. */
  List<String> notes();
}
