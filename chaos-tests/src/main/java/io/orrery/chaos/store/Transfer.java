package io.orrery.chaos.store;

import java.util.SplittableRandom;

/**
 * A move of money between two accounts of one logical partition. An account that does not exist has
 * nothing, and any may be overdrawn, so the total is always zero. The same transaction leaves a
 * receipt: an item whose id is the transfer's value.
 *
 * @param abandoned whether a procedure throws halfway, so that its writes must be undone
 */
public record Transfer(long value, int from, int to, long amount, boolean abandoned) {
  public static final int ACCOUNTS = 5;

  static final String BALANCES = "SELECT * FROM c WHERE IS_DEFINED(c.balance)";
  static final String PROCEDURE = "transfer";

  /** It reads and writes without a condition, so only the server keeps it from losing an update. */
  static final String PROCEDURE_BODY =
      """
      function (receipt, from, to, amount, abandoned) {
        function check(error) { if (error) throw error; }
        function credit(id, sum, next) {
          __.readDocument(__.getAltLink() + '/docs/' + id, function (error, old) {
            if (error && error.number !== 404) throw error;
            var account = {id: id, partition: receipt.partition, value: receipt.value,
                balance: (error ? 0 : old.balance) + sum};
            __.upsertDocument(__.getSelfLink(), account, function (error) { check(error); next(); });
          });
        }
        __.createDocument(__.getSelfLink(), receipt, function (error) {
          check(error);
          credit(from, -amount, function () {
            if (abandoned) throw new Error('abandoned');
            credit(to, amount, function () {});
          });
        });
      }""";

  private static final String ACCOUNT = "account";

  /** All of it follows from the value, which is thus all that a history need hold. */
  public static Transfer of(long value) {
    SplittableRandom random = new SplittableRandom(value);
    int from = random.nextInt(ACCOUNTS);
    int to = (from + random.nextInt(1, ACCOUNTS)) % ACCOUNTS;
    return new Transfer(value, from, to, random.nextLong(1, 1_000_000), random.nextInt(10) == 0);
  }

  public static String accountId(int account) {
    return ACCOUNT + account;
  }

  /** Takes an item's id, or its name in a history. */
  public static boolean isAccount(String name) {
    return name.startsWith(ACCOUNT, name.indexOf('/') + 1);
  }

  /** What it adds to an account. */
  public long effectOn(String accountId) {
    return accountId.equals(accountId(to))
        ? amount
        : accountId.equals(accountId(from)) ? -amount : 0;
  }

  Object[] arguments(Document receipt) {
    return new Object[] {receipt, accountId(from), accountId(to), amount, abandoned};
  }
}
