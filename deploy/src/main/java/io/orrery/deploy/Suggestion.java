package io.orrery.deploy;

import com.google.common.base.Ascii;
import java.util.Collection;
import java.util.Comparator;
import java.util.Optional;

/** Guesses which command or option a mistyped word was meant to be. */
final class Suggestion {
  private static final int MAX_LETTERS = 40;

  private Suggestion() {}

  /** Nothing, unless a word is within a slip or two of it, or begins with it. */
  static Optional<String> among(Collection<String> known, String word) {
    String typed = letters(Ascii.truncate(word, MAX_LETTERS, ""));
    int slips = Math.min(2, typed.length() / 3);
    return known.stream()
        .filter(
            name ->
                distance(letters(name), typed) <= slips
                    || (typed.length() > 2 && letters(name).startsWith(typed)))
        .min(Comparator.comparingInt(name -> distance(letters(name), typed)));
  }

  private static String letters(String word) {
    return Ascii.toLowerCase(word).replace("-", "");
  }

  /** The fewest letters to add, drop, change, or swap with a neighbour. */
  private static int distance(String a, String b) {
    int[][] cost = new int[a.length() + 1][b.length() + 1];
    for (int i = 0; i <= a.length(); i++) {
      for (int j = 0; j <= b.length(); j++) {
        if (i == 0 || j == 0) {
          cost[i][j] = i + j;
          continue;
        }
        int changed = cost[i - 1][j - 1] + (a.charAt(i - 1) == b.charAt(j - 1) ? 0 : 1);
        cost[i][j] = Math.min(changed, Math.min(cost[i - 1][j], cost[i][j - 1]) + 1);
        if (i > 1 && j > 1 && a.startsWith("" + b.charAt(j - 1) + b.charAt(j - 2), i - 2)) {
          cost[i][j] = Math.min(cost[i][j], cost[i - 2][j - 2] + 1);
        }
      }
    }
    return cost[a.length()][b.length()];
  }
}
