package io.orrery.query.function;

import static io.orrery.model.OrreryException.badRequest;
import static io.orrery.query.value.Atom.UNDEFINED;

import io.orrery.query.syntax.Expr;
import io.orrery.query.syntax.Operator;
import io.orrery.query.value.Num;
import io.orrery.query.value.Text;
import io.orrery.query.value.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** VectorDistance, computed exactly. */
public final class Vectors {
  private static final int MAX_MULTIPLIER = 100;

  private Vectors() {}

  /** Whether a greater result means nearer. The options are the call's fourth argument. */
  public static boolean measuresSimilarity(CallSite site, Value options) {
    return !metric(site, options).equals("euclidean");
  }

  /** Refuses options that are not valid. */
  public static void check(CallSite site, Value options) {
    metric(site, options);
  }

  static Value distance(Arguments a) {
    List<Value> left = a.elements(0);
    List<Value> right = a.elements(1);
    String metric = a.site.prepared(0, a.get(3), String.class, options -> metric(a.site, options));
    if (left.isEmpty() || left.size() != right.size()) {
      return UNDEFINED;
    }
    double dot = 0;
    double leftSquared = 0;
    double rightSquared = 0;
    double apartSquared = 0;
    for (int i = 0; i < left.size(); i++) {
      if (!(left.get(i) instanceof Num x) || !(right.get(i) instanceof Num y)) {
        return UNDEFINED;
      }
      dot += x.value() * y.value();
      leftSquared += x.value() * x.value();
      rightSquared += y.value() * y.value();
      apartSquared += (x.value() - y.value()) * (x.value() - y.value());
    }
    double result =
        switch (metric) {
          case "euclidean" -> Math.sqrt(apartSquared);
          case "dotproduct" -> dot;
          default -> dot / Math.sqrt(leftSquared * rightSquared);
        };
    return Double.isFinite(result) ? Num.of(result) : UNDEFINED;
  }

  private static String metric(CallSite site, Value options) {
    if (options.get("searchListSizeMultiplier") instanceof Num size
        && (size.value() < 1 || size.value() > MAX_MULTIPLIER)) {
      throw badRequest(
          "VectorDistance's searchListSizeMultiplier must be from 1 to " + MAX_MULTIPLIER + ".");
    }
    Map<List<String>, String> policy = site.environment.vectorMetrics();
    String metric =
        options.get("distanceFunction") instanceof Text chosen
            ? chosen.value()
            : policy.getOrDefault(
                names(site.operands.get(0)),
                policy.getOrDefault(names(site.operands.get(1)), "cosine"));
    String known = metric.toLowerCase(Locale.ROOT);
    if (!List.of("cosine", "dotproduct", "euclidean").contains(known)) {
      throw badRequest(
          "VectorDistance's distanceFunction must be cosine, dotproduct or euclidean.");
    }
    return known;
  }

  private static List<String> names(Expr path) {
    List<String> names = new ArrayList<>();
    for (Expr at = path; at.is(Operator.MEMBER); at = at.operands().get(0)) {
      if (at.operands().get(1) instanceof Expr.Literal key && key.value() instanceof Text name) {
        names.add(0, name.value());
      }
    }
    return names;
  }
}
