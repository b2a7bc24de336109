package io.orrery.query.index;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

class EditedKeysTest {
  @Test
  void walksAsIfTheEditsWereStored() {
    for (int seed = 0; seed < 200; seed++) {
      Random random = new Random(seed);
      EditedKeys base = new EditedKeys(EditedKeys.NONE);
      EditedKeys edited = new EditedKeys(base);
      NavigableMap<Integer, Integer> expected = new TreeMap<>();
      for (int step = 0; step < 40; step++) {
        int key = random.nextInt(20);
        boolean deletes = random.nextInt(3) == 0;
        (step < 20 ? base : edited).put(bytes(key), deletes ? null : bytes(step));
        expected.put(key, deletes ? null : step);
      }
      expected.values().removeIf(Objects::isNull);
      expected = expected.subMap(3, true, 17, false);

      try (KeySpace.Walk walk = edited.walk(bytes(3), bytes(17))) {
        Map.Entry<Integer, Integer> at = null;
        for (int move = 0; move < 60; move++) {
          int key = 3 + random.nextInt(15);
          int kind = random.nextInt(at == null ? 2 : 6);
          boolean found =
              kind == 0
                  ? walk.seek(bytes(key))
                  : kind == 1
                      ? walk.seekBefore(bytes(key))
                      : kind < 4 ? walk.next() : walk.previous();
          at =
              kind == 0
                  ? expected.ceilingEntry(key)
                  : kind == 1
                      ? expected.lowerEntry(key)
                      : kind < 4
                          ? expected.higherEntry(at.getKey())
                          : expected.lowerEntry(at.getKey());
          assertThat(found ? Map.entry((int) walk.key()[0], (int) walk.value()[0]) : null)
              .as("seed %d", seed)
              .isEqualTo(at);
        }
      }
    }
  }

  private static byte[] bytes(int value) {
    return new byte[] {(byte) value};
  }
}
