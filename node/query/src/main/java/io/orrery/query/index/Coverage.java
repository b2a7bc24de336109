package io.orrery.query.index;

import com.google.protobuf.ByteString;
import io.orrery.proto.log.IndexState;
import java.util.List;

/**
 * Which policy each item of a partition is indexed by. Outside a rebuild the two are the same.
 * During one, a query may use only what both provide.
 */
public record Coverage(IndexState state, IndexPolicy old, IndexPolicy next) {
  public static final Coverage DEFAULT =
      new Coverage(IndexState.getDefaultInstance(), IndexPolicy.DEFAULT, IndexPolicy.DEFAULT);

  /** The coverage in another state, reusing the policies that are already parsed. */
  public Coverage at(IndexState other) {
    if (other.equals(state)) {
      return this;
    }
    IndexPolicy wanted = parse(other.getPolicy());
    return new Coverage(
        other, other.hasRebuild() ? parse(other.getRebuild().getOldPolicy()) : wanted, wanted);
  }

  /** How far, from 0 to 100, the partition is towards the policy with this source. */
  public int progressTowards(ByteString policy) {
    if (!policy.equals(next.source())) {
      return 0;
    }
    IndexState.Rebuild rebuild = state.getRebuild();
    long done = rebuild.getNext() - rebuild.getFirst();
    return state.hasRebuild()
        ? (int) Math.min(99, 100 * done / Math.max(1, rebuild.getEnd() - rebuild.getFirst()))
        : 100;
  }

  IndexPolicy policyOf(long number) {
    IndexState.Rebuild rebuild = state.getRebuild();
    return number >= rebuild.getNext() && number < rebuild.getEnd() ? old : next;
  }

  boolean covers(IndexPath path) {
    return next.includes(path) && (!state.hasRebuild() || old.includes(path));
  }

  boolean coversSpatially(IndexPath path) {
    return next.includesSpatially(path) && old.includesSpatially(path);
  }

  List<CompositeIndex> composites() {
    return next.composites().stream().filter(old.composites()::contains).toList();
  }

  private IndexPolicy parse(ByteString source) {
    if (source.equals(next.source())) {
      return next;
    }
    return source.equals(old.source()) ? old : IndexPolicy.parse(source);
  }
}
