package io.orrery.chaos.check;

import com.google.common.base.Ascii;
import java.util.Collection;
import java.util.Comparator;

/** From best to worst. */
public enum Verdict {
  VALID(0),
  UNKNOWN(2),
  INVALID(1);

  private final int exitCode;

  Verdict(int exitCode) {
    this.exitCode = exitCode;
  }

  public int exitCode() {
    return exitCode;
  }

  public String word() {
    return Ascii.toLowerCase(name());
  }

  /** The worst of the findings. Without any, nothing is known. */
  public static Verdict of(Collection<Finding> findings) {
    return findings.stream().map(Finding::verdict).max(Comparator.naturalOrder()).orElse(UNKNOWN);
  }
}
