package io.orrery.query.plan;

import static io.orrery.query.value.Atom.FALSE;
import static io.orrery.query.value.Atom.TRUE;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.orrery.query.eval.Compiler;
import io.orrery.query.function.Aggregate;
import io.orrery.query.function.Patterns;
import io.orrery.query.function.TypeFunctions;
import io.orrery.query.index.GeoBox;
import io.orrery.query.syntax.Expr;
import io.orrery.query.syntax.Operator;
import io.orrery.query.syntax.Select;
import io.orrery.query.value.JsonArray;
import io.orrery.query.value.JsonObject;
import io.orrery.query.value.JsonWriter;
import io.orrery.query.value.Num;
import io.orrery.query.value.Text;
import io.orrery.query.value.Type;
import io.orrery.query.value.Value;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Finds, for one SELECT, which aliases stand for parts of the item and what must hold of them. */
final class FilterAnalysis {
  private static final ObjectMapper JSON = new ObjectMapper();

  private final Compiler compiler;
  private final Select select;
  private final Map<String, ItemPath> aliases;
  private final List<Filter> conditions = new ArrayList<>();

  /** For an outermost query. */
  FilterAnalysis(Compiler compiler, Select select) {
    this(compiler, select, Map.of(), true);
  }

  private FilterAnalysis(
      Compiler compiler, Select select, Map<String, ItemPath> outer, boolean fromItem) {
    this.compiler = compiler;
    this.select = select;
    aliases = new HashMap<>(outer);
    for (int i = 0; i < select.from().size(); i++) {
      Select.Source source = select.from().get(i);
      ItemPath path = bind(source, fromItem && i == 0);
      aliases.compute(
          source.alias(),
          (alias, hidden) -> path != null && source.each() ? path.elements() : path);
    }
    if (select.where() != null) {
      conditions.add(condition(select.where()));
    }
  }

  Filter filter() {
    return Filters.all(conditions);
  }

  /** The part of the item that an expression stands for, or null. */
  @Nullable ItemPath path(Expr expression) {
    return path(expression, aliases);
  }

  private @Nullable ItemPath path(Expr expression, Map<String, ItemPath> names) {
    if (!expression.is(Operator.MEMBER)) {
      return expression instanceof Expr.Name name ? names.get(name.name()) : null;
    }
    ItemPath parent = path(operand(expression, 0), names);
    Value step = compiler.constant(operand(expression, 1));
    return parent != null && (step instanceof Text || step instanceof Num)
        ? parent.then(step)
        : null;
  }

  private @Nullable ItemPath bind(Select.Source source, boolean fromItem) {
    Select subquery = source.subquery();
    if (subquery == null) {
      String root = fromItem ? Compiler.rootName(source.of()) : null;
      return path(source.of(), root == null ? aliases : Map.of(root, ItemPath.ROOT));
    }
    // An aggregate gives a row even when nothing passes its filter.
    if (Aggregate.groups(subquery)) {
      return null;
    }
    FilterAnalysis inner = new FilterAnalysis(compiler, subquery, aliases, fromItem);
    conditions.add(Filters.loosely(inner.filter()));
    return inner.path(inner.select.row());
  }

  private Filter condition(Expr test) {
    if (test.is(Operator.AND) || test.is(Operator.OR)) {
      List<Filter> parts = test.operands().stream().map(this::condition).toList();
      return test.is(Operator.AND) ? Filters.all(parts) : Filters.any(parts);
    }
    Value constant = compiler.constant(test);
    if (constant != null) {
      return constant == TRUE ? Filters.ALWAYS : Filters.NEVER;
    }
    if (test instanceof Expr.Subquery exists
        && exists.use() == Expr.Use.EXISTS
        && !Aggregate.groups(exists.select())) {
      return Filters.loosely(
          new FilterAnalysis(compiler, exists.select(), aliases, false).filter());
    }
    if (test instanceof Expr.Call call) {
      return call(call);
    }
    return test instanceof Expr.Operation operation
        ? operation(operation)
        : at(test, path -> Filters.equal(path, TRUE));
  }

  private Filter operation(Expr.Operation test) {
    List<Expr> operands = test.operands();
    return switch (test.operator()) {
      case MEMBER -> at(test, path -> Filters.equal(path, TRUE));
      case NOT ->
          operands.get(0).calls("IS_DEFINED")
              ? at(operand(operands.get(0), 0), Filters::missing)
              : at(operands.get(0), path -> Filters.equal(path, FALSE));
      case EQUAL, LESS, AT_MOST, GREATER, AT_LEAST ->
          compiler.constant(operands.get(0)) == null
              ? compare(operands.get(0), test.operator(), operands.get(1))
              : compare(operands.get(1), mirrored(test.operator()), operands.get(0));
      case BETWEEN ->
          Filters.all(
              List.of(
                  compare(operands.get(0), Operator.AT_LEAST, operands.get(1)),
                  compare(operands.get(0), Operator.AT_MOST, operands.get(2))));
      case IN ->
          Filters.any(
              operands.stream()
                  .skip(1)
                  .map(entry -> compare(operands.get(0), Operator.EQUAL, entry))
                  .toList());
      case LIKE -> at(operands.get(0), path -> like(path, operands));
      default -> Filters.UNKNOWN;
    };
  }

  private Filter compare(Expr subject, Operator operator, Expr other) {
    Value value = compiler.constant(other);
    if (value == null) {
      return Filters.UNKNOWN;
    }
    if (subject.calls("ST_DISTANCE")
        && value instanceof Num meters
        && (operator == Operator.LESS || operator == Operator.AT_MOST)) {
      return near(subject, meters.value());
    }
    if (subject.calls("ABS") && operator == Operator.EQUAL && value instanceof Num size) {
      return at(
          operand(subject, 0),
          path ->
              size.value() < 0
                  ? Filters.NEVER
                  : Filters.any(
                      List.of(
                          Filters.compare(path, operator, size),
                          Filters.compare(path, operator, Num.of(-size.value())))));
    }
    if (operator == Operator.EQUAL && value == TRUE && path(subject) == null) {
      return condition(subject);
    }
    return at(subject, path -> Filters.compare(path, operator, value));
  }

  private Filter like(ItemPath path, List<Expr> operands) {
    Value escape = operands.size() > 2 ? compiler.constant(operands.get(2)) : new Text("");
    if (!(compiler.constant(operands.get(1)) instanceof Text pattern)
        || !(escape instanceof Text with)) {
      return Filters.UNKNOWN;
    }
    Patterns.Prefix prefix = Patterns.likePrefix(pattern.value(), with.value());
    if (prefix.whole()) {
      return Filters.equal(path, new Text(prefix.text()));
    }
    return prefix.text().isEmpty()
        ? Filters.UNKNOWN
        : Filters.loosely(Filters.prefix(path, prefix.text()));
  }

  private Filter call(Expr.Call call) {
    List<Expr> operands = call.operands();
    Type tested = TypeFunctions.TESTS.get(call.name());
    if (tested != null) {
      return at(operands.get(0), path -> Filters.ofType(path, tested));
    }
    boolean plain = operands.size() < 3 || compiler.constant(operands.get(2)) == FALSE;
    return switch (call.name()) {
      case "IS_DEFINED" -> at(operands.get(0), Filters::defined);
      case "STARTSWITH", "STRINGEQUALS" ->
          plain && compiler.constant(operands.get(1)) instanceof Text text
              ? at(
                  operands.get(0),
                  path ->
                      call.calls("STARTSWITH")
                          ? Filters.prefix(path, text.value())
                          : Filters.equal(path, text))
              : Filters.UNKNOWN;
      case "ARRAY_CONTAINS", "_TRY_ARRAY_CONTAINS" -> {
        Filter contains = contains(operands.get(0), operands.get(1));
        yield plain ? contains : Filters.loosely(contains);
      }
      case "ARRAY_CONTAINS_ANY" -> Filters.any(containsEach(operands));
      case "ARRAY_CONTAINS_ALL" -> Filters.all(containsEach(operands));
      case "ST_WITHIN", "ST_INTERSECTS" -> near(call, 0);
      default -> Filters.UNKNOWN;
    };
  }

  private List<Filter> containsEach(List<Expr> operands) {
    return operands.stream().skip(1).map(wanted -> contains(operands.get(0), wanted)).toList();
  }

  private Filter contains(Expr array, Expr element) {
    if (compiler.constant(array) instanceof JsonArray list) {
      return at(
          element,
          path ->
              Filters.any(
                  list.elements().stream()
                      .map(value -> Filters.compare(path, Operator.EQUAL, value))
                      .toList()));
    }
    Value wanted = compiler.constant(element);
    return wanted == null ? Filters.UNKNOWN : at(array, path -> resembles(path.elements(), wanted));
  }

  /** What a whole match and a partial match have in common. */
  private static Filter resembles(ItemPath path, Value wanted) {
    if (wanted.members().isEmpty()) {
      return Filters.compare(path, Operator.EQUAL, wanted);
    }
    List<Filter> members = new ArrayList<>();
    wanted
        .members()
        .forEach((name, value) -> members.add(resembles(path.then(new Text(name)), value)));
    return Filters.loosely(Filters.all(members));
  }

  private Filter near(Expr call, double meters) {
    int subject = path(operand(call, 0)) != null ? 0 : 1;
    if (compiler.environment().planar()
        || !(compiler.constant(operand(call, 1 - subject)) instanceof JsonObject shape)) {
      return Filters.UNKNOWN;
    }
    try {
      // The extra meter allows for rounding.
      return GeoBox.of(JSON.readTree(JsonWriter.text(shape)))
          .map(
              box ->
                  at(
                      operand(call, subject),
                      path -> new Filter.Near(path.indexPath(), box.widen(meters + 1))))
          .orElse(Filters.UNKNOWN);
    } catch (IOException e) {
      return Filters.UNKNOWN;
    }
  }

  private Filter at(Expr subject, Function<ItemPath, Filter> filter) {
    ItemPath path = path(subject);
    return path == null || path.steps().isEmpty() ? Filters.UNKNOWN : filter.apply(path);
  }

  private static Expr operand(Expr expression, int index) {
    return expression.operands().get(index);
  }

  private static Operator mirrored(Operator operator) {
    return switch (operator) {
      case LESS -> Operator.GREATER;
      case AT_MOST -> Operator.AT_LEAST;
      case GREATER -> Operator.LESS;
      case AT_LEAST -> Operator.AT_MOST;
      default -> operator;
    };
  }
}
