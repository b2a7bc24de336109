package io.orrery.deploy.importer;

import io.orrery.deploy.files.CellType;
import io.orrery.deploy.files.FileFormat;
import java.nio.charset.Charset;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What the user has said about a file. What is null is found from the file.
 *
 * @param array the property of a JSON file's outer object that holds the items
 * @param idPaths the fields that make each item's id, or none
 * @param joinedPaths the fields that make a synthetic partition key, or none
 * @param keepLast whether, of rows that share an id and a key, the last is written
 */
public record ImportOptions(
    @Nullable FileFormat format,
    @Nullable Charset encoding,
    @Nullable String array,
    Csv csv,
    List<String> idPaths,
    List<String> joinedPaths,
    String separator,
    boolean keepLast) {

  /** With a {@code headerLine}, every row below it is taken for data. */
  public record Csv(
      @Nullable Character delimiter,
      @Nullable Long headerLine,
      @Nullable Character decimalMark,
      Map<String, CellType> types) {
    static final Csv UNSTATED = new Csv(null, null, null, Map.of());
  }
}
