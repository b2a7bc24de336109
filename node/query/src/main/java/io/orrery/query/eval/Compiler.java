package io.orrery.query.eval;

import static io.orrery.model.OrreryException.badRequest;
import static io.orrery.query.value.Atom.TRUE;
import static io.orrery.query.value.Atom.UNDEFINED;
import static java.util.Objects.requireNonNull;

import io.orrery.query.eval.Evaluator.Constant;
import io.orrery.query.function.Aggregate;
import io.orrery.query.function.BuiltIn;
import io.orrery.query.function.CallSite;
import io.orrery.query.function.Environment;
import io.orrery.query.function.Functions;
import io.orrery.query.function.Vectors;
import io.orrery.query.syntax.Expr;
import io.orrery.query.syntax.Operator;
import io.orrery.query.syntax.Select;
import io.orrery.query.value.Value;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Resolves a query's names, checks its rules, and works out whatever is constant. */
public final class Compiler {
  private final Map<String, Value> parameters;
  private final Environment environment;
  private int slots = Frame.ITEM + 1;

  public Compiler(Map<String, Value> parameters, Environment environment) {
    this.parameters = parameters;
    this.environment = environment;
  }

  public Environment environment() {
    return environment;
  }

  /** A frame for everything that has been compiled so far. */
  public Frame newFrame(Runnable checkCancelled) {
    return new Frame(slots, checkCancelled);
  }

  /** Compiles an outermost query, whose first source starts from the item. */
  public Block query(Select select) {
    return block(select, Scope.EMPTY, true);
  }

  /** Compiles an expression in which one name stands for the item. */
  public Evaluator overItem(String alias, Expr expression) {
    return compile(expression, Scope.EMPTY.with(alias, Frame.ITEM));
  }

  /** The value of an expression, or null if that depends on the row. */
  public @Nullable Value constant(Expr expression) {
    if (expression.contains(part -> part instanceof Expr.Name || part instanceof Expr.Subquery)) {
      return null;
    }
    return compile(expression, Scope.EMPTY) instanceof Constant constant ? constant.value() : null;
  }

  /** The name at the start of a path such as {@code c.tags[0]}. */
  public static @Nullable String rootName(Expr path) {
    if (path.is(Operator.MEMBER)) {
      return rootName(path.operands().get(0));
    }
    return path instanceof Expr.Name name ? name.name() : null;
  }

  static Value[] evaluateAll(List<Evaluator> evaluators, Frame frame) {
    Value[] values = new Value[evaluators.size()];
    for (int i = 0; i < values.length; i++) {
      values[i] = evaluators.get(i).evaluate(frame);
    }
    return values;
  }

  private Block block(Select select, Scope outer, boolean fromItem) {
    Scope scope = outer;
    Set<String> aliases = new HashSet<>();
    List<Block.Source> sources = new ArrayList<>();
    for (Select.Source source : select.from()) {
      if (!aliases.add(source.alias())) {
        throw badRequest("The alias '" + source.alias() + "' is used twice.");
      }
      Block.Rows rows = rows(source, scope, fromItem && sources.isEmpty());
      sources.add(new Block.Source(rows, source.each(), slots));
      scope = scope.with(source.alias(), slots++);
    }
    Evaluator where = select.where() == null ? new Constant(TRUE) : compile(select.where(), scope);
    if (select.projection().form() == Select.Form.STAR && !select.groupBy().isEmpty()) {
      throw badRequest("'SELECT *' is not allowed with GROUP BY.");
    }
    if (!Aggregate.groups(select)) {
      return new Block(
          sources, where, Block.Grouping.NONE, compile(select.row(), scope), select.distinct());
    }
    Set<Expr> calls = new LinkedHashSet<>();
    collectAggregates(select.row(), calls);
    List<Evaluator> keys = compileAll(select.groupBy(), scope);
    List<Evaluator> inputs =
        compileAll(calls.stream().map(call -> call.operands().get(0)).toList(), scope);
    List<Aggregate> aggregates =
        calls.stream().map(call -> requireNonNull(Aggregate.of(call))).toList();
    Block.Grouping grouping = new Block.Grouping(keys, aggregates, inputs, slots);
    Map<Expr, Integer> results = new HashMap<>();
    Stream.concat(select.groupBy().stream(), calls.stream())
        .forEach(result -> results.put(result, slots++));
    Evaluator row = compile(select.row(), new Scope(outer, aliases, results, true));
    return new Block(sources, where, grouping, row, select.distinct());
  }

  private static void collectAggregates(Expr expression, Set<Expr> calls) {
    Aggregate aggregate = Aggregate.of(expression);
    if (aggregate == null) {
      expression.operands().forEach(operand -> collectAggregates(operand, calls));
    } else if (expression.operands().size() != 1) {
      throw badRequest("The " + aggregate + " function takes one argument.");
    } else {
      calls.add(expression);
    }
  }

  private Block.Rows rows(Select.Source source, Scope scope, boolean fromItem) {
    Select subquery = source.subquery();
    if (subquery != null) {
      return subquery(subquery, scope, fromItem)::eachRow;
    }
    String root = fromItem ? rootName(source.of()) : null;
    Evaluator of = root == null ? compile(source.of(), scope) : overItem(root, source.of());
    return (frame, sink) -> {
      Value value = of.evaluate(frame);
      return !value.isDefined() || sink.test(value);
    };
  }

  /** Refuses the clauses that Azure does not allow in a subquery. */
  public static void checkSubquery(Select select) {
    String clause =
        !select.orderBy().isEmpty()
            ? "ORDER BY"
            : select.window().top() != null
                ? "TOP"
                : select.window().limit() != null ? "OFFSET LIMIT" : "";
    if (!clause.isEmpty()) {
      throw badRequest("'" + clause + "' is not supported in subqueries.");
    }
  }

  private Block subquery(Select select, Scope scope, boolean fromItem) {
    checkSubquery(select);
    return block(select, scope, fromItem);
  }

  private List<Evaluator> compileAll(List<Expr> expressions, Scope scope) {
    return expressions.stream().map(expression -> compile(expression, scope)).toList();
  }

  private Evaluator compile(Expr expression, Scope scope) {
    if (expression instanceof Expr.Literal literal) {
      return new Constant(literal.value());
    }
    Integer found =
        expression instanceof Expr.Name || scope.anyGrouped() ? scope.find(expression) : null;
    if (found != null) {
      int slot = found;
      return frame -> frame.slots[slot];
    }
    if (expression instanceof Expr.Name name) {
      throw badRequest(
          scope.anyGrouped()
              ? "'"
                  + name.name()
                  + "' is used outside an aggregate, in a way that GROUP BY does not list."
              : "The identifier '" + name.name() + "' could not be resolved.");
    }
    if (expression instanceof Expr.Parameter parameter) {
      // As in Azure, a parameter without a value is undefined.
      return new Constant(parameters.getOrDefault(parameter.name(), UNDEFINED));
    }
    if (expression instanceof Expr.Subquery subquery) {
      return Subqueries.evaluator(
          subquery.use(), subquery(Subqueries.toRun(subquery), scope, false));
    }
    if (Aggregate.of(expression) != null) {
      throw badRequest("An aggregate is allowed only in SELECT, and not inside another.");
    }
    List<Evaluator> operands = compileAll(expression.operands(), scope);
    if (expression instanceof Expr.Call call) {
      return call(call.name(), call.operands(), operands);
    }
    Operator operator = ((Expr.Operation) expression).operator();
    return operator == Operator.LIKE
        ? call("LIKE", expression.operands(), operands)
        : folded(Operations.evaluator(operator, operands), operands);
  }

  private Evaluator call(String name, List<Expr> expressions, List<Evaluator> operands) {
    if (name.startsWith("udf.")) {
      Function<List<Value>, Value> defined =
          environment.functions().named(name.substring("udf.".length()));
      return frame ->
          defined.apply(operands.stream().map(operand -> operand.evaluate(frame)).toList());
    }
    BuiltIn function = Functions.named(name);
    function.checkArity(operands.size());
    CallSite site = new CallSite(environment, expressions);
    if (name.equals("VECTORDISTANCE")
        && operands.size() > 3
        && operands.get(3) instanceof Constant options) {
      Vectors.check(site, options.value());
    }
    Evaluator call = frame -> function.apply(site, evaluateAll(operands, frame));
    return function.varies() ? call : folded(call, operands);
  }

  private static Evaluator folded(Evaluator evaluator, List<Evaluator> operands) {
    return operands.stream().allMatch(Constant.class::isInstance)
        ? new Constant(evaluator.evaluate(new Frame(0, () -> {})))
        : evaluator;
  }
}
