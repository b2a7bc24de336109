package io.orrery.query.plan;

import static io.orrery.query.value.Atom.TRUE;

import com.google.common.collect.Lists;
import com.google.common.collect.Sets;
import io.orrery.proto.EffectiveKeys;
import io.orrery.proto.api.KeyScheme;
import io.orrery.proto.api.KeyValue;
import io.orrery.proto.api.Nothing;
import io.orrery.proto.api.PartitionKey;
import io.orrery.query.KeyRange;
import io.orrery.query.QueryTarget;
import io.orrery.query.index.IndexPath;
import io.orrery.query.value.Num;
import io.orrery.query.value.Text;
import io.orrery.query.value.Value;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Works out which partition keys a filter allows. */
public final class Pruning {
  private static final int MAX_KEYS = 10_000;
  private static final int HEX_DIGITS_PER_LEVEL = 32;

  private Pruning() {}

  public static List<KeyRange> keyRanges(QueryPlan plan, QueryTarget target) {
    if (!plan.readsItems() || plan.filter().equals(Filters.NEVER)) {
      return List.of();
    }
    List<Set<Value>> levels = new ArrayList<>();
    long keys = 1;
    for (IndexPath path : target.keyPaths()) {
      Set<Value> values = allowed(plan.filter(), path);
      if (values == null || keys * values.size() > MAX_KEYS) {
        break;
      }
      keys *= values.size();
      levels.add(values);
    }
    KeyScheme scheme = target.container().getKeyScheme();
    if (levels.isEmpty()
        || (levels.size() < target.keyPaths().size() && scheme != KeyScheme.MULTI_HASH)) {
      return List.of(KeyRange.ALL);
    }
    return Sets.cartesianProduct(levels).stream()
        .map(
            values ->
                PartitionKey.newBuilder()
                    .addAllValues(Lists.transform(values, Pruning::keyValue))
                    .build())
        .map(key -> KeyRange.ofPrefix(EffectiveKeys.of(scheme, key)))
        .distinct()
        .sorted(Comparator.comparing(KeyRange::min))
        .toList();
  }

  /** Whether everything that can match lies in one logical partition. */
  public static boolean isOneKey(List<KeyRange> ranges, QueryTarget target) {
    return ranges.isEmpty() || (ranges.size() == 1 && isWholeKey(ranges.get(0), target));
  }

  static boolean isWholeKey(KeyRange range, QueryTarget target) {
    return range.isPrefix()
        && (target.container().getKeyScheme() != KeyScheme.MULTI_HASH
            || range.min().length() == HEX_DIGITS_PER_LEVEL * target.keyPaths().size());
  }

  /** Null if any value may be. */
  private static @Nullable Set<Value> allowed(Filter filter, IndexPath path) {
    if (filter instanceof Filter.InRange leaf) {
      return leaf.path().equals(path) && leaf.equal() != null ? Set.of(leaf.equal()) : null;
    }
    if (filter instanceof Filter.Any any) {
      Set<Value> union = new HashSet<>();
      for (Filter part : any.parts()) {
        Set<Value> values = allowed(part, path);
        if (values == null) {
          return null;
        }
        union.addAll(values);
      }
      return union;
    }
    return filter instanceof Filter.All all
        ? all.parts().stream()
            .map(part -> allowed(part, path))
            .filter(Objects::nonNull)
            .reduce((one, other) -> Sets.intersection(one, other).immutableCopy())
            .orElse(null)
        : null;
  }

  private static KeyValue keyValue(Value value) {
    KeyValue.Builder key = KeyValue.newBuilder();
    return switch (value.type()) {
      case NULL -> key.setNull(Nothing.getDefaultInstance()).build();
      case BOOLEAN -> key.setBoolean(value == TRUE).build();
      case NUMBER -> key.setNumber(((Num) value).value()).build();
      case STRING -> key.setText(((Text) value).value()).build();
      case UNDEFINED, ARRAY, OBJECT -> key.build();
    };
  }
}
