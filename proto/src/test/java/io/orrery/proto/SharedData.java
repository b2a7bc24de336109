package io.orrery.proto;

import static org.junit.jupiter.api.Assertions.fail;
import static org.junit.jupiter.api.Assumptions.abort;

import java.nio.file.Files;
import java.nio.file.Path;

/** Finds public test data, which is kept outside the repository. */
public final class SharedData {
  private SharedData() {}

  /** Skips the test when the file is missing, or fails it under orrery.shared.required. */
  public static Path path(String relative) {
    Path path = Path.of(System.getProperty("orrery.shared", "../shared"), relative);
    if (Files.exists(path)) {
      return path;
    }
    String problem = "Test data is missing: " + path;
    return Boolean.getBoolean("orrery.shared.required") ? fail(problem) : abort(problem);
  }
}
