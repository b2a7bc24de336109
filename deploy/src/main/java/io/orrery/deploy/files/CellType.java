package io.orrery.deploy.files;

import com.google.common.base.Ascii;

/** What the cells of a CSV column become. */
public enum CellType {
  TEXT,
  NUMBER,
  BOOLEAN,
  /** A cell that is JSON becomes that value, and any other is text. */
  ANY;

  @Override
  public String toString() {
    return Ascii.toLowerCase(name());
  }
}
