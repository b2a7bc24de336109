package io.orrery.query.plan;

import static io.orrery.model.OrreryException.badRequest;
import static io.orrery.query.value.Atom.UNDEFINED;

import io.orrery.query.eval.Compiler;
import io.orrery.query.eval.Evaluator;
import io.orrery.query.function.CallSite;
import io.orrery.query.function.Vectors;
import io.orrery.query.index.CompositeIndex;
import io.orrery.query.index.IndexPolicy;
import io.orrery.query.syntax.Expr;
import io.orrery.query.syntax.Select;
import io.orrery.query.syntax.SqlText;
import io.orrery.query.value.Text;
import io.orrery.query.value.Value;
import io.orrery.query.value.Values;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * An ORDER BY. Each key depends on the item alone, so items can be sorted before they are joined.
 */
public record Ordering(List<Key> keys) {
  /** The path is null for a vector distance. */
  public record Key(@Nullable ItemPath path, UnaryOperator<Value> read, boolean descending) {}

  static final Ordering NONE = new Ordering(List.of());

  public static Ordering by(ItemPath path, boolean descending) {
    return new Ordering(List.of(new Key(path, path::read, descending)));
  }

  static Ordering of(Select select, FilterAnalysis analysis, Compiler compiler) {
    List<Key> keys = new ArrayList<>();
    for (Select.SortKey key : select.orderBy()) {
      ItemPath path = analysis.path(key.value());
      if (path != null && !path.iterates()) {
        keys.add(new Key(path, path::read, key.descending()));
      } else if (key.value().calls("VECTORDISTANCE")
          && select.orderBy().size() == 1
          && QueryPlan.startsFromWholeItem(select)) {
        keys.add(nearestFirst(select.from().get(0).alias(), key.value(), compiler));
      } else {
        throw badRequest(
            "Unsupported ORDER BY clause: "
                + SqlText.of(key.value())
                + " is not a path to one property of the item.");
      }
    }
    return new Ordering(keys);
  }

  public boolean isEmpty() {
    return keys.isEmpty();
  }

  /** Ties then run backwards too, which is what the SDKs expect. */
  public boolean descends() {
    return keys.stream().anyMatch(Key::descending);
  }

  public List<Value> keysOf(Value item) {
    return keys.stream().map(key -> Values.sortKey(key.read().apply(item))).toList();
  }

  /** Any values beyond the keys ascend. */
  public int compare(List<Value> left, List<Value> right) {
    for (int i = 0; i < Math.min(left.size(), right.size()); i++) {
      int order = Values.compare(left.get(i), right.get(i));
      if (order != 0) {
        return i < keys.size() && keys.get(i).descending() ? -order : order;
      }
    }
    return left.size() - right.size();
  }

  /** The parts of an index that would give this order. Empty if none could. */
  public List<CompositeIndex.Part> asParts(boolean reversed) {
    List<CompositeIndex.Part> parts = new ArrayList<>();
    for (Key key : keys) {
      if (key.path() == null || !key.path().isPlain()) {
        return List.of();
      }
      parts.add(new CompositeIndex.Part(key.path().indexPath(), key.descending() != reversed));
    }
    return parts;
  }

  /** Refuses the sorts that Azure refuses, so that what runs here also runs there. */
  public void checkIndexed(IndexPolicy policy) {
    if (keys.size() > 1) {
      if (policy.composites().stream()
          .map(CompositeIndex::parts)
          .noneMatch(parts -> parts.equals(asParts(false)) || parts.equals(asParts(true)))) {
        throw badRequest(
            "The ORDER BY query does not have a corresponding composite index that it can be served from.");
      }
      return;
    }
    ItemPath path = keys.isEmpty() ? null : keys.get(0).path();
    if (path != null
        && !policy.includes(path.indexPath())
        && !path.steps().equals(List.of(new Text("_rid")))) {
      throw badRequest(
          "ORDER BY needs an index on "
              + path.indexPath()
              + ", which the indexing policy excludes.");
    }
  }

  private static Key nearestFirst(String alias, Expr call, Compiler compiler) {
    Evaluator distance = compiler.overItem(alias, call);
    Value options =
        call.operands().size() > 3 ? compiler.constant(call.operands().get(3)) : UNDEFINED;
    if (options == null) {
      throw badRequest("In ORDER BY, the options of VectorDistance must be constant.");
    }
    return new Key(
        null,
        item -> distance.evaluate(compiler.newFrame(() -> {}).at(item)),
        Vectors.measuresSimilarity(new CallSite(compiler.environment(), call.operands()), options));
  }
}
