package io.orrery.bench;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import io.orrery.proto.api.ConsistencyLevel;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class UpdatesTest {
  private final Documents documents = new Documents(1, 200);
  private final Updates updates = new Updates(documents, 3);
  private final Scripted store = new Scripted();

  /** Keeps every version of one document, and reads the one that it is told to. */
  private final class Scripted implements Store {
    final List<String> versions = new ArrayList<>(List.of(new String(documents.json(7), US_ASCII)));
    final List<CompletableFuture<?>> acknowledgements = new ArrayList<>();
    int shown;

    @Override
    public CompletableFuture<?> set(int lane, long number, String field, String value) {
      versions.add(versions.get(0).replace("}", ",\"%s\":\"%s\"}".formatted(field, value)));
      acknowledgements.add(new CompletableFuture<>());
      return acknowledgements.get(acknowledgements.size() - 1);
    }

    @Override
    public CompletableFuture<byte[]> read(int lane, long number, ConsistencyLevel level) {
      return CompletableFuture.completedFuture(versions.get(shown).getBytes(US_ASCII));
    }

    @Override
    public CompletableFuture<?> create(int lane, long number, byte[] json) {
      throw new UnsupportedOperationException();
    }

    @Override
    public CompletableFuture<?> createAll(int lane, List<byte[]> all) {
      throw new UnsupportedOperationException();
    }

    @Override
    public CompletableFuture<List<byte[]>> query(int lane, Queries.Kind query, long parameter) {
      throw new UnsupportedOperationException();
    }

    @Override
    public void close() {}
  }

  private void read(int version) {
    store.shown = version;
    updates.read(store, 2, 7).join();
  }

  @Test
  void aReadMayHaveEitherOfTwoUpdatesThatOverlappedButNothingOlder() {
    updates.update(store, 0, 7);
    updates.update(store, 1, 7);
    read(0);
    store.acknowledgements.forEach(answer -> answer.complete(null));
    read(1);
    read(2);
    assertThatThrownBy(() -> read(0)).hasMessageContaining("stale");

    updates.update(store, 0, 7);
    store.acknowledgements.get(2).complete(null);
    read(3);
    assertThatThrownBy(() -> read(2)).hasMessageContaining("stale");
  }

  @Test
  void anotherDocumentsValueIsNoticed() {
    updates.update(store, 0, 8);

    assertThatThrownBy(() -> read(1)).hasMessageContaining("never written");
  }

  @Test
  void popularityFallsWithRankAndReachesEveryDocument() {
    Zipf zipf = new Zipf(100);
    SplittableRandom random = new SplittableRandom(1);
    int[] counts = new int[100];
    for (int draw = 0; draw < 200_000; draw++) {
      counts[(int) zipf.next(random)]++;
    }
    Arrays.sort(counts);

    assertThat(counts[0]).isPositive();
    assertThat((double) counts[99] / counts[90]).isCloseTo(Math.pow(10, 0.99), within(0.5));
  }
}
