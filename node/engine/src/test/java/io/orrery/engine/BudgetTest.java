package io.orrery.engine;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class BudgetTest {
  private static final long MILLI = 1_000_000;

  @Test
  void letsThroughItsRateAndOneSecondMoreHoweverLongItWasIdle() {
    Budget budget = new Budget(400, 0, () -> {});
    double spent = 0;
    for (long now = 60_000 * MILLI; now < 70_000 * MILLI; now += MILLI / 10) {
      if (budget.waitMillis(now) == 0) {
        budget.spend(7, now);
        spent += 7;
      }
    }
    assertThat(spent).isBetween(4400.0 - 7, 4400.0 + 7);
  }

  @Test
  void saysExactlyWhenToComeBack() {
    Budget budget = new Budget(400, 0, () -> {});
    budget.spentElsewhere(500, 0);

    assertThat(budget.waitMillis(0)).isEqualTo(251);
    assertThat(budget.waitMillis(249 * MILLI)).isPositive();
    assertThat(budget.waitMillis(251 * MILLI)).isZero();
    assertThat(budget.takeUntold()).isZero();
  }
}
