package io.orrery.chaos.workload;

import io.orrery.chaos.history.Op;
import io.orrery.chaos.history.Outcome;
import io.orrery.chaos.store.Call.Kind;
import io.orrery.chaos.store.Document;
import io.orrery.chaos.store.Reply;
import io.orrery.chaos.store.Transfer;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** Everyone moves money among a few accounts, while readers take snapshots of them all. */
final class Bank implements Workload {
  private final boolean byProcedure;
  private volatile boolean installed;
  private volatile List<Document> lately = List.of();

  Bank(boolean byProcedure) {
    this.byProcedure = byProcedure;
  }

  @Override
  public void step(Worker worker) throws InterruptedException {
    if (!worker.choosesToWrite(0.6)) {
      readBalances(worker);
    } else if (!byProcedure) {
      transferByBatch(worker);
    } else if (installed) {
      transfer(worker, Kind.TRANSFER_BY_PROCEDURE, worker.newValue(), List.of());
    } else if (worker.unrecorded(Kind.INSTALL_PROCEDURE).outcome() == Outcome.OK) {
      installed = true;
    }
  }

  private void readBalances(Worker worker) throws InterruptedException {
    Reply reply =
        worker.perform(
            worker.call(Kind.READ_ACCOUNTS, worker.document("", 0), List.of(), ""),
            Op.BALANCES,
            null,
            found -> balances(found.documents()));
    if (reply.outcome() == Outcome.OK) {
      lately = reply.documents();
    }
  }

  /** An account that is listed twice counts twice. */
  private static List<Long> balances(List<Document> accounts) {
    return IntStream.range(0, Transfer.ACCOUNTS)
        .mapToObj(
            number ->
                accounts.stream()
                    .filter(account -> account.id().equals(Transfer.accountId(number)))
                    .mapToLong(Bank::balance)
                    .sum())
        .toList();
  }

  /** The accounts were read some time ago, so many replacements lose a race and must be undone. */
  private void transferByBatch(Worker worker) throws InterruptedException {
    Transfer transfer = Transfer.of(worker.newValue());
    List<Document> seen = lately;
    List<Document> accounts = new ArrayList<>();
    for (int number : List.of(transfer.from(), transfer.to())) {
      String id = Transfer.accountId(number);
      Document old =
          seen.stream()
              .filter(account -> account.id().equals(id))
              .findFirst()
              .orElse(worker.document(id, 0));
      long balance = balance(old) + transfer.effectOn(id);
      accounts.add(new Document(id, old.partition(), transfer.value(), null, balance, old.etag()));
    }
    boolean patches =
        accounts.stream().allMatch(account -> account.etag() != null)
            && worker.random().nextInt(4) == 0;
    transfer(
        worker,
        patches ? Kind.TRANSFER_BY_PATCH : Kind.TRANSFER_BY_REPLACE,
        transfer.value(),
        accounts);
  }

  private static void transfer(Worker worker, Kind kind, long value, List<Document> accounts)
      throws InterruptedException {
    Document receipt = worker.document(Long.toString(value), value);
    worker.perform(worker.call(kind, receipt, accounts, ""), Op.TRANSFER, value, done -> null);
  }

  private static long balance(Document account) {
    Long balance = account.balance();
    return balance == null ? 0 : balance;
  }
}
