package io.orrery.query.function;

import static java.util.Objects.requireNonNull;

import io.orrery.query.syntax.Expr;
import io.orrery.query.value.Value;
import java.util.List;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.Function;

/** One call of a function in one query. It remembers what it made of its last arguments. */
public final class CallSite {
  private record Memo(Value argument, Object result) {}

  final Environment environment;
  final List<Expr> operands;
  private final AtomicReferenceArray<Memo> memos;

  public CallSite(Environment environment, List<Expr> operands) {
    this.environment = environment;
    this.operands = operands;
    memos = new AtomicReferenceArray<>(operands.size());
  }

  /** A constant argument is the same object every time, so it is prepared only once. */
  @SuppressWarnings("ReferenceEquality")
  <T> T prepared(int index, Value argument, Class<T> type, Function<Value, T> prepare) {
    Memo memo = memos.getAcquire(index);
    if (memo == null || memo.argument() != argument) {
      memo = new Memo(argument, requireNonNull(prepare.apply(argument)));
      memos.setRelease(index, memo);
    }
    return type.cast(memo.result());
  }
}
