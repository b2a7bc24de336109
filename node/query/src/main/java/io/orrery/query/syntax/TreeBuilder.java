package io.orrery.query.syntax;

import static io.orrery.model.OrreryException.badRequest;

import io.orrery.query.QueryLimits;
import io.orrery.query.syntax.Select.Column;
import io.orrery.query.syntax.Select.Form;
import io.orrery.query.syntax.Select.Projection;
import io.orrery.query.syntax.Select.SortKey;
import io.orrery.query.value.Atom;
import io.orrery.query.value.CompactJson;
import io.orrery.query.value.Num;
import io.orrery.query.value.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import org.antlr.v4.runtime.Token;
import org.jspecify.annotations.Nullable;

/** Turns ANTLR's parse tree into a {@link Select}. */
final class TreeBuilder {
  private int depth;
  private int sources;

  Select select(SqlParser.SelectContext select) {
    List<SortKey> orderBy =
        select.rank != null
            ? List.of(new SortKey(call(select.rank), false))
            : select.sortKey().stream()
                .map(key -> new SortKey(expression(key.expression()), key.DESC() != null))
                .toList();
    return new Select(
        select.DISTINCT() != null,
        projection(select.projection()),
        select.source().stream().map(this::source).toList(),
        select.where == null ? null : expression(select.where),
        expressions(select.groups),
        orderBy,
        select.rank != null,
        new Select.Window(count(select.top), count(select.offset), count(select.limit)));
  }

  private static @Nullable Expr count(SqlParser.@Nullable CountContext count) {
    return count == null ? null : literal(count.getStart());
  }

  private Projection projection(SqlParser.ProjectionContext projection) {
    if (projection.VALUE() != null) {
      return Projection.value(expression(projection.expression()));
    }
    List<Column> columns = new ArrayList<>();
    int unnamed = 0;
    for (SqlParser.ColumnContext column : projection.column()) {
      Expr value = expression(column.expression());
      String name =
          column.identifier() != null ? column.identifier().getText() : impliedName(value);
      columns.add(new Column(name != null ? name : "$" + ++unnamed, value));
    }
    return new Projection(columns.isEmpty() ? Form.STAR : Form.COLUMNS, List.copyOf(columns));
  }

  /** The name that a column or source has without AS. */
  static @Nullable String impliedName(Expr value) {
    if (value instanceof Expr.Name name) {
      return name.name();
    }
    return value.is(Operator.MEMBER)
            && value.operands().get(1) instanceof Expr.Literal last
            && last.value() instanceof Text name
        ? name.value()
        : null;
  }

  private Select.Source source(SqlParser.SourceContext source) {
    if (++sources > QueryLimits.MAX_SOURCES) {
      throw badRequest(
          "The query has more than " + QueryLimits.MAX_SOURCES + " sources in FROM and JOIN.");
    }
    Expr of = path(source.path());
    String alias = source.identifier() != null ? source.identifier().getText() : impliedName(of);
    return new Select.Source(alias != null ? alias : "_source" + sources, of, source.IN() != null);
  }

  private List<Expr> expressions(SqlParser.@Nullable ExpressionsContext list) {
    return list == null ? List.of() : list.expression().stream().map(this::expression).toList();
  }

  private Expr expression(SqlParser.ExpressionContext expression) {
    descend(1);
    Expr result =
        chain(Operator.COALESCE, expression.coalescence().disjunction(), this::disjunction);
    if (!expression.expression().isEmpty()) {
      result =
          Expr.of(
              Operator.CONDITIONAL,
              result,
              expression(expression.expression(0)),
              expression(expression.expression(1)));
    }
    depth--;
    return result;
  }

  private Expr disjunction(SqlParser.DisjunctionContext any) {
    return chain(
        Operator.OR, any.conjunction(), all -> chain(Operator.AND, all.negation(), this::negation));
  }

  private static <T> Expr chain(Operator operator, List<T> parts, Function<T, Expr> build) {
    if (parts.size() == 1) {
      return build.apply(parts.get(0));
    }
    List<Expr> operands = new ArrayList<>();
    for (T part : parts) {
      Expr operand = build.apply(part);
      operands.addAll(operand.is(operator) ? operand.operands() : List.of(operand));
    }
    return new Expr.Operation(operator, List.copyOf(operands));
  }

  private Expr negation(SqlParser.NegationContext negation) {
    if (negation.NOT() == null) {
      return predicate(negation.predicate());
    }
    descend(1);
    Expr operand = negation(negation.negation());
    depth--;
    return Expr.of(Operator.NOT, operand);
  }

  private Expr predicate(SqlParser.PredicateContext predicate) {
    if (predicate.getChildCount() == 1) {
      return binary(predicate.binary(0));
    }
    List<Expr> operands = new ArrayList<>();
    predicate.binary().forEach(operand -> operands.add(binary(operand)));
    operands.addAll(expressions(predicate.expressions()));
    if (predicate.STRING() != null) {
      operands.add(literal(predicate.STRING().getSymbol()));
    }
    Operator operator =
        predicate.IN() != null
            ? Operator.IN
            : predicate.LIKE() != null ? Operator.LIKE : Operator.BETWEEN;
    Expr test = new Expr.Operation(operator, List.copyOf(operands));
    return predicate.NOT() == null ? test : Expr.of(Operator.NOT, test);
  }

  private Expr binary(SqlParser.BinaryContext binary) {
    if (binary.path() != null) {
      return path(binary.path());
    }
    descend(1);
    Expr first = binary(binary.binary(0));
    Expr result =
        binary.sign != null
            ? signed(binary, first)
            : Expr.of(Operator.binary(binary.operator.getText()), first, binary(binary.binary(1)));
    depth--;
    return result;
  }

  private static Expr signed(SqlParser.BinaryContext binary, Expr operand) {
    String sign = binary.sign.getText();
    if (!sign.equals("-")) {
      return Expr.of(sign.equals("+") ? Operator.IDENTITY : Operator.COMPLEMENT, operand);
    }
    if (operand instanceof Expr.Literal literal && literal.value() instanceof Num number) {
      boolean exact = number.isInteger() && number.whole() != Long.MIN_VALUE;
      // The least integer has no positive counterpart.
      boolean least = number.value() == 0x1p63 && !number.isInteger();
      return new Expr.Literal(
          least
              ? Num.of(Long.MIN_VALUE)
              : exact ? Num.of(-number.whole()) : Num.of(-number.value()));
    }
    return Expr.of(Operator.NEGATE, operand);
  }

  private Expr path(SqlParser.PathContext path) {
    List<SqlParser.StepContext> steps = path.step();
    descend(steps.size());
    Expr result = primary(path.primary());
    for (SqlParser.StepContext step : steps) {
      Expr key =
          step.identifier() != null
              ? Expr.text(step.identifier().getText())
              : expression(step.expression());
      result = Expr.of(Operator.MEMBER, result, key);
    }
    depth -= steps.size();
    return result;
  }

  private Expr primary(SqlParser.PrimaryContext primary) {
    if (primary.literal != null) {
      return literal(primary.literal);
    }
    if (primary.select() != null) {
      Expr.Use use =
          primary.kind == null
              ? Expr.Use.PLAIN
              : Expr.Use.valueOf(primary.kind.getText().toUpperCase(Locale.ROOT));
      return new Expr.Subquery(use, select(primary.select()));
    }
    if (primary.array != null) {
      return new Expr.Operation(Operator.ARRAY, expressions(primary.expressions()));
    }
    if (primary.object != null) {
      List<Expr> operands = new ArrayList<>();
      for (SqlParser.MemberContext member : primary.member()) {
        operands.add(
            member.STRING() != null
                ? literal(member.getStart())
                : Expr.text(member.identifier().getText()));
        operands.add(expression(member.expression()));
      }
      return new Expr.Operation(Operator.OBJECT, List.copyOf(operands));
    }
    if (primary.identifier() != null) {
      String name = primary.identifier().getText();
      boolean number = name.equals("NaN") || name.equals("Infinity");
      return number ? new Expr.Literal(Num.of(Double.parseDouble(name))) : new Expr.Name(name);
    }
    return primary.call() != null ? call(primary.call()) : expression(primary.expression());
  }

  private Expr call(SqlParser.CallContext call) {
    String name = call.identifier().getText();
    return new Expr.Call(
        call.UDF() != null ? "udf." + name : name.toUpperCase(Locale.ROOT),
        expressions(call.expressions()));
  }

  private static Expr literal(Token token) {
    String text = token.getText();
    return switch (token.getType()) {
      case SqlLexer.PARAMETER -> new Expr.Parameter(text);
      case SqlLexer.STRING -> Expr.text(CompactJson.unescape(text.substring(1, text.length() - 1)));
      case SqlLexer.NUMBER -> new Expr.Literal(number(token));
      default -> new Expr.Literal(Atom.valueOf(text.toUpperCase(Locale.ROOT)));
    };
  }

  private static Num number(Token token) {
    String text = token.getText();
    if (!text.regionMatches(true, 0, "0x", 0, 2)) {
      return Num.parse(text);
    }
    try {
      return Num.of(Long.parseUnsignedLong(text.substring(2), 16));
    } catch (NumberFormatException e) {
      throw Syntax.error(token);
    }
  }

  private void descend(int levels) {
    depth += levels;
    if (depth > QueryLimits.MAX_DEPTH) {
      throw Syntax.tooDeep();
    }
  }
}
