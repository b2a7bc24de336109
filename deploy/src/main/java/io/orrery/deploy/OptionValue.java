package io.orrery.deploy;

import java.util.function.Function;

/** Parses an option by the rules that the configuration file shares with it. */
final class OptionValue {
  private OptionValue() {}

  /** A refusal names the option. */
  static <T> T parse(String option, String text, Function<String, T> parser) {
    try {
      return parser.apply(text);
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(option + ": " + e.getMessage(), e);
    }
  }
}
