package io.orrery.query.index;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.ImmutableList;
import io.orrery.model.PolicyPath;
import java.util.List;

/** A way into an item: property names, and {@link PolicyPath#ELEMENTS} for an array's elements. */
public record IndexPath(List<String> steps) {
  public static final IndexPath ROOT = new IndexPath(List.of());

  static final long ROOT_ID = 0x243f6a8885a308d3L;

  public IndexPath {
    steps = List.copyOf(steps);
  }

  public static IndexPath of(String... names) {
    return new IndexPath(List.of(names));
  }

  public IndexPath property(String name) {
    return new IndexPath(ImmutableList.<String>builder().addAll(steps).add(name).build());
  }

  public IndexPath elements() {
    return property(PolicyPath.ELEMENTS);
  }

  public boolean passesThroughArray() {
    return steps.contains(PolicyPath.ELEMENTS);
  }

  /** As a policy spells it, without the ending: {@code /tags/[]/name}. */
  @Override
  public String toString() {
    return PolicyPath.spell(steps);
  }

  /** What stands for the path in keys. */
  long id() {
    long id = ROOT_ID;
    for (String step : steps) {
      byte[] name = step.getBytes(UTF_8);
      id = step.equals(PolicyPath.ELEMENTS) ? elementsId(id) : childId(id, name, 0, name.length);
    }
    return id;
  }

  static long childId(long parent, byte[] name, int from, int to) {
    long id = parent;
    for (int at = from; at < to; at++) {
      id = (id ^ (name[at] & 0xff)) * 0x9e3779b97f4a7c15L;
      id ^= id >>> 29;
    }
    return mix(id + 1);
  }

  static long elementsId(long parent) {
    return mix(parent + 2);
  }

  static long mix(long value) {
    long mixed = (value ^ (value >>> 32)) * 0xd6e8feb86659fd93L;
    mixed = (mixed ^ (mixed >>> 32)) * 0xd6e8feb86659fd93L;
    return mixed ^ (mixed >>> 32);
  }
}
