package io.orrery.chaos.history;

import com.google.common.base.Ascii;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One operation, from its call to its answer. Values are null, longs, strings, or lists and maps of
 * them.
 *
 * @param process a client session, whose operations do not overlap; or {@link #NEMESIS} or {@link
 *     #TESTER}
 * @param partition the logical partition; promises hold within one
 * @param key the item, or empty when the operation names none
 * @param start nanoseconds on the tester's clock
 * @param region the region that answered, when known
 * @param note an error, or the evidence that a fault took effect
 */
public record Op(
    long process,
    String function,
    String partition,
    String key,
    @Nullable Object argument,
    Outcome outcome,
    @Nullable Object result,
    long start,
    long end,
    String region,
    String note) {
  /** The process of faults. */
  public static final long NEMESIS = -1;

  /** The process of what the tester itself observes. */
  public static final long TESTER = -2;

  public static final String READ = "read";
  public static final String WRITE = "write";

  /** Compare-and-set. The argument is the expected value and the new one. */
  public static final String CAS = "cas";

  /** Creates an item that no other operation writes. */
  public static final String ADD = "add";

  public static final String APPEND = "append";

  /** Several appends and reads, each as a list of function, key and value. */
  public static final String TRANSACTION = "txn";

  /** One snapshot of a partition. The result maps keys to values. */
  public static final String READ_ALL = "read-all";

  /** Moves money between two accounts, and creates a receipt as {@link #ADD} would. */
  public static final String TRANSFER = "transfer";

  /** One snapshot of a partition's accounts. The result lists their balances. */
  public static final String BALANCES = "balances";

  /** A page of a change feed. The argument numbers the consumer, and the result lists values. */
  public static final String CHANGES = "changes";

  /** The consumer that the argument numbers has read to the end of its feed. */
  public static final String DRAINED = "drained";

  /** Creates an item whose id starts with a unique key that others contend for. */
  public static final String CLAIM = "claim";

  /** A whole partition in one region, once the cluster has recovered. */
  public static final String FINAL_READ = "final-read";

  /** The result lists the values whose writes are in the conflicts feed. */
  public static final String CONFLICTS = "conflicts";

  /** The result maps each replica of one physical partition to its digest. */
  public static final String DIGESTS = "digests";

  /** The wait for a healed cluster to be whole again. */
  public static final String RECOVER = "recover";

  /** A span in which the write region changed without draining its log. */
  public static final String UNPLANNED_FAILOVER = "unplanned-failover";

  private static final int MAX_VALUE_CHARS = 90;

  public boolean is(String name) {
    return function.equals(name);
  }

  public boolean ok() {
    return outcome == Outcome.OK;
  }

  public boolean byClient() {
    return process >= 0;
  }

  /** Whether it took effect, or might have. */
  public boolean possible() {
    return outcome == Outcome.OK || outcome == Outcome.UNKNOWN;
  }

  public boolean isWrite() {
    return is(WRITE) || is(CAS) || is(ADD) || is(APPEND) || is(TRANSFER) || is(CLAIM);
  }

  /** The value that a write stores or appends. */
  public @Nullable Object written() {
    return is(CAS) && argument instanceof List<?> pair ? pair.get(1) : argument;
  }

  /** The time by which it had taken effect, if it ever did. */
  public long settled() {
    return outcome == Outcome.UNKNOWN ? Long.MAX_VALUE : end;
  }

  public String actor() {
    return byClient() ? "process " + process : process == NEMESIS ? "nemesis" : "tester";
  }

  /** Says what was asked and answered, such as "read k1 = 7 in east". */
  public String describe() {
    StringBuilder text = new StringBuilder(function);
    if (!key.isEmpty()) {
      text.append(' ').append(key);
    }
    if (argument != null && !(is(TRANSACTION) && result != null)) {
      text.append(' ').append(show(argument));
    }
    if (ok() && !isWrite() && (result != null || is(READ))) {
      text.append(" = ").append(show(result));
    }
    if (!region.isEmpty()) {
      text.append(" in ").append(region);
    }
    return text.append(ok() ? "" : " (" + Ascii.toLowerCase(outcome.name()) + ")").toString();
  }

  /** Shortens a value for a message, keeping both ends, since lists differ at the tail. */
  public static String show(@Nullable Object value) {
    String text =
        value == null ? "nil" : value instanceof String ? "\"" + value + "\"" : value.toString();
    int half = MAX_VALUE_CHARS / 2;
    return text.length() <= MAX_VALUE_CHARS
        ? text
        : text.substring(0, half) + "..." + text.substring(text.length() - half);
  }
}
