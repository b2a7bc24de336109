package io.orrery.chaos.check;

import io.orrery.chaos.history.History;
import io.orrery.chaos.history.Op;
import io.orrery.chaos.store.Transfer;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A transfer is whole or absent. Every snapshot of the accounts sums to zero, and in the end each
 * balance is the sum of the transfers that left a receipt.
 */
public final class BankTotals implements Checker {
  private static final String NAME = "bank totals";

  @Override
  public Finding check(History history) {
    long snapshots = 0;
    for (Op read : history.where(op -> op.ok() && op.is(Op.BALANCES))) {
      List<?> balances = read.result() instanceof List<?> list ? list : List.of();
      long total = balances.stream().mapToLong(BankTotals::number).sum();
      if (total != 0) {
        return Finding.invalid(NAME, "A snapshot's balances sum to " + total + ", not 0.", read);
      }
      snapshots += balances.stream().anyMatch(balance -> number(balance) != 0) ? 1 : 0;
    }
    List<Op> finalReads = history.where(op -> op.ok() && op.is(Op.FINAL_READ));
    if (finalReads.isEmpty()) {
      return Finding.unknown(NAME, "The history has no final read.");
    }
    for (Op read : finalReads) {
      Map<?, ?> items = read.result() instanceof Map<?, ?> map ? map : Map.of();
      List<Transfer> receipts =
          items.entrySet().stream()
              .filter(item -> !Transfer.isAccount(item.getKey().toString()))
              .map(item -> Transfer.of(number(item.getValue())))
              .toList();
      for (String id :
          IntStream.range(0, Transfer.ACCOUNTS).mapToObj(Transfer::accountId).toList()) {
        long due = receipts.stream().mapToLong(transfer -> transfer.effectOn(id)).sum();
        long held = number(items.get(read.partition() + "/" + id));
        if (held != due) {
          String why = "In the end %s holds %d in %s, but the receipts there come to %d.";
          return Finding.invalid(NAME, why.formatted(id, held, read.region(), due), read);
        }
      }
    }
    return Finding.validIfAny(NAME, snapshots, "snapshots with money in them");
  }

  private static long number(@Nullable Object value) {
    return value instanceof Number number ? number.longValue() : 0;
  }
}
