package io.orrery.replication;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ForkJoinPool;
import org.junit.jupiter.api.Test;

class MailboxTest {
  @Test
  void goesOnAfterATaskThatEndsInAnError() {
    List<Throwable> failures = new ArrayList<>();
    Mailbox mailbox = new Mailbox(ForkJoinPool.commonPool(), () -> {}, failures::add);
    Error error = new OutOfMemoryError();

    mailbox.execute(
        () -> {
          throw error;
        });

    assertThat(CompletableFuture.runAsync(() -> {}, mailbox))
        .succeedsWithin(Duration.ofSeconds(30));
    assertThat(failures).containsExactly(error);
  }
}
