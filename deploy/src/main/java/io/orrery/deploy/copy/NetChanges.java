package io.orrery.deploy.copy;

import io.orrery.client.Change;
import io.orrery.client.Item;
import io.orrery.client.ItemId;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * What a page of changes comes to: the copies to take out, and then those to put in.
 *
 * @param onlyCreates no change in the page had an earlier version
 */
record NetChanges(List<Copy> removed, List<Copy> put, boolean onlyCreates) {
  private record Place(String of, ItemId home) {}

  /** Any version in the page may be the one that a pass over the source copied. */
  static NetChanges of(List<Change> changes, Mapping mapping) {
    Map<Place, Copy> earlier = new LinkedHashMap<>();
    Map<String, Optional<Item>> newest = new LinkedHashMap<>();
    for (Change change : changes) {
      Item either = change.current().or(change::previous).orElseThrow();
      newest.put(mapping.sourceName(either), change.current());
      change
          .previous()
          .flatMap(item -> ifStorable(item, mapping))
          .ifPresent(copy -> earlier.put(new Place(copy.of(), copy.home()), copy));
    }
    boolean onlyCreates = earlier.isEmpty();
    List<Copy> put =
        newest.values().stream().flatMap(Optional::stream).map(mapping::ofSource).toList();
    put.forEach(copy -> earlier.remove(new Place(copy.of(), copy.home())));
    return new NetChanges(new ArrayList<>(earlier.values()), put, onlyCreates);
  }

  /** A version that cannot be in the target need not be taken out. */
  private static Optional<Copy> ifStorable(Item item, Mapping mapping) {
    try {
      return Optional.of(mapping.ofSource(item));
    } catch (CopyException e) {
      return Optional.empty();
    }
  }
}
