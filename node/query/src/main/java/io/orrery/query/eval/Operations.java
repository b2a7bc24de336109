package io.orrery.query.eval;

import static io.orrery.model.OrreryException.badRequest;
import static io.orrery.query.value.Atom.FALSE;
import static io.orrery.query.value.Atom.TRUE;
import static io.orrery.query.value.Atom.UNDEFINED;

import com.google.common.collect.Lists;
import io.orrery.query.eval.Evaluator.Constant;
import io.orrery.query.function.Operators;
import io.orrery.query.syntax.Operator;
import io.orrery.query.value.JsonArray;
import io.orrery.query.value.JsonObject;
import io.orrery.query.value.PropertyName;
import io.orrery.query.value.Text;
import io.orrery.query.value.Value;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Evaluators for operators, given those of their operands. */
final class Operations {
  private Operations() {}

  static Evaluator evaluator(Operator operator, List<Evaluator> operands) {
    return switch (operator) {
      case ARRAY ->
          frame -> JsonArray.of(Lists.transform(operands, element -> element.evaluate(frame)));
      case OBJECT -> object(operands);
      case AND -> frame -> Operators.junction(FALSE, operands, operand -> operand.evaluate(frame));
      case OR -> frame -> Operators.junction(TRUE, operands, operand -> operand.evaluate(frame));
      case COALESCE -> frame -> firstDefined(operands, frame);
      case CONDITIONAL ->
          frame -> operands.get(operands.get(0).evaluate(frame) == TRUE ? 1 : 2).evaluate(frame);
      case IN -> in(operands.get(0), operands.subList(1, operands.size()));
      case BETWEEN ->
          frame ->
              Operators.between(
                  operands.get(0).evaluate(frame),
                  operands.get(1).evaluate(frame),
                  operands.get(2).evaluate(frame));
      case NOT, NEGATE, IDENTITY, COMPLEMENT ->
          frame -> Operators.unary(operator, operands.get(0).evaluate(frame));
      default -> binary(operator, operands.get(0), operands.get(1));
    };
  }

  private static Evaluator binary(Operator operator, Evaluator left, Evaluator right) {
    if (operator == Operator.MEMBER
        && right instanceof Constant key
        && key.value() instanceof Text text) {
      PropertyName name = new PropertyName(text.value());
      return frame -> left.evaluate(frame).get(name);
    }
    return frame -> Operators.binary(operator, left.evaluate(frame), right.evaluate(frame));
  }

  private static Evaluator object(List<Evaluator> namesAndValues) {
    Map<String, Evaluator> members = new LinkedHashMap<>();
    for (List<Evaluator> member : Lists.partition(namesAndValues, 2)) {
      String name = ((Text) ((Constant) member.get(0)).value()).value();
      if (members.put(name, member.get(1)) != null) {
        throw badRequest("The property name '" + name + "' is used twice in one object.");
      }
    }
    List<String> names = List.copyOf(members.keySet());
    List<Evaluator> values = List.copyOf(members.values());
    return frame -> JsonObject.of(names, Lists.transform(values, value -> value.evaluate(frame)));
  }

  private static Value firstDefined(List<Evaluator> operands, Frame frame) {
    for (Evaluator operand : operands) {
      Value value = operand.evaluate(frame);
      if (value.isDefined()) {
        return value;
      }
    }
    return UNDEFINED;
  }

  private static Evaluator in(Evaluator subject, List<Evaluator> list) {
    Set<Value> constants = new HashSet<>();
    List<Evaluator> others = new ArrayList<>();
    for (Evaluator entry : list) {
      if (entry instanceof Constant constant && constant.value().isDefined()) {
        constants.add(constant.value());
      } else {
        others.add(entry);
      }
    }
    return frame -> {
      Value value = subject.evaluate(frame);
      if (!value.isDefined()) {
        return UNDEFINED;
      }
      return constants.contains(value)
          ? TRUE
          : Operators.junction(
              TRUE,
              others,
              other -> Operators.binary(Operator.EQUAL, value, other.evaluate(frame)));
    };
  }
}
