package io.orrery.query.index;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.io.NumberInput;
import com.fasterxml.jackson.databind.JsonNode;
import io.orrery.proto.log.Item;
import io.orrery.query.index.IndexPolicy.Rule;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Finds an item's index entries in one pass over its body, which is valid compact JSON. */
final class Extractor {
  private static final long TIMESTAMP = IndexPath.of("_ts").id();
  private static final long ID = IndexPath.of("id").id();
  private static final byte[] COORDINATES = "coordinates".getBytes(UTF_8);
  private static final Term TRUE = Term.of(true);
  private static final Term FALSE = Term.of(false);
  private static final Rule IGNORED = new Rule();
  private static final int FEW_MEMBERS = 24;

  private final long number;
  private final byte[] json;
  private final List<byte[]> entries = new ArrayList<>(16);
  private final Map<Long, byte[]> compositeTerms = new HashMap<>();
  private final byte[] term = new byte[Term.MAX_BYTES];
  private long[] defined = new long[16];
  private int definedCount;

  /** The paths of the first few members of each object that is open. */
  private long[] members = new long[16];

  private int memberCount;
  private int sortAt = 4096;
  private int arrayDepth;
  private int at;

  Extractor(IndexPolicy policy, Item item) {
    this.number = item.getNumber();
    this.json = item.getBody().toByteArray();
    if (policy.enabled()) {
      readObject(IndexPath.ROOT_ID, policy.root());
      add(TIMESTAMP, policy.root().child(TIMESTAMP), Term.of((double) item.getTimestamp()));
      policy.composites().forEach(this::addComposite);
    }
  }

  /** Every item defines these, so they are neither counted nor listed. */
  static boolean alwaysDefined(long path) {
    return path == ID || path == TIMESTAMP;
  }

  /** In no order, and perhaps with repeats. */
  List<byte[]> entries() {
    return entries;
  }

  /** In key order, without repeats. */
  List<byte[]> sortedEntries() {
    sortOutRepeats();
    return entries;
  }

  /** The indexed paths outside arrays at which the item has a value. */
  long[] defined() {
    return Arrays.copyOf(defined, definedCount);
  }

  private void readValue(long path, Rule rule) {
    switch (json[at]) {
      case '"' -> readString(path, rule);
      case '{' -> {
        add(path, rule, Term.OBJECT);
        readObject(path, rule);
      }
      case '[' -> {
        add(path, rule, Term.ARRAY);
        readArray(path, rule);
      }
      case 't' -> readLiteral(path, rule, TRUE, 4);
      case 'f' -> readLiteral(path, rule, FALSE, 5);
      case 'n' -> readLiteral(path, rule, Term.NULL, 4);
      default -> readNumber(path, rule);
    }
  }

  private void readObject(long path, Rule rule) {
    int start = at++;
    int firstMember = memberCount;
    Set<Long> laterMembers = null;
    boolean shape = false;
    boolean ambiguous = false;
    while (json[at] != '}') {
      at += json[at] == ',' ? 1 : 0;
      byte[] name = json;
      int from = at + 1;
      boolean plain = skipString();
      int to = at - 1;
      if (!plain) {
        name = tree(from - 1, at).asText().getBytes(UTF_8);
        from = 0;
        to = name.length;
      }
      long child = IndexPath.childId(path, name, from, to);
      shape |= rule.spatial && Arrays.equals(name, from, to, COORDINATES, 0, COORDINATES.length);
      boolean repeated = isMember(child, firstMember);
      if (memberCount - firstMember < FEW_MEMBERS) {
        members = append(members, memberCount++, child);
      } else {
        laterMembers = laterMembers == null ? new HashSet<>() : laterMembers;
        repeated |= !laterMembers.add(child);
      }
      ambiguous |= repeated;
      at++;
      // Of two members with one name, a query reads the first.
      readValue(child, repeated ? IGNORED : rule.child(child));
    }
    at++;
    memberCount = firstMember;
    if (shape) {
      (ambiguous ? Optional.of(GeoBox.WORLD) : box(start))
          .map(Cells::term)
          .ifPresent(
              cell ->
                  entries.add(IndexKeys.entry(IndexKeys.SHAPE, path, cell, cell.length, number)));
    }
  }

  private void readArray(long path, Rule rule) {
    long elements = IndexPath.elementsId(path);
    Rule elementRule = rule.child(elements);
    arrayDepth++;
    at++;
    while (json[at] != ']') {
      at += json[at] == ',' ? 1 : 0;
      readValue(elements, elementRule);
      // A long array of few values must not take memory for each element.
      if (entries.size() > sortAt) {
        sortOutRepeats();
        sortAt = Math.max(sortAt, 2 * entries.size());
      }
    }
    at++;
    arrayDepth--;
  }

  private void readLiteral(long path, Rule rule, Term literal, int length) {
    at += length;
    add(path, rule, literal);
  }

  private void readNumber(long path, Rule rule) {
    int start = at;
    long whole = 0;
    boolean digitsOnly = true;
    for (byte next; (next = json[at]) != ',' && next != '}' && next != ']'; at++) {
      digitsOnly &= next >= '0' && next <= '9';
      whole = whole * 10 + next - '0';
    }
    if (rule.indexed || rule.composite) {
      double value =
          digitsOnly && at - start < 16
              ? (double) whole
              : NumberInput.parseDouble(new String(json, start, at - start, ISO_8859_1), true);
      add(path, rule, Term.of(value));
    }
  }

  private void readString(long path, Rule rule) {
    int start = at;
    boolean plain = skipString();
    if (!rule.indexed && !rule.composite) {
      return;
    }
    if (!plain) {
      add(path, rule, Term.of(tree(start, at).asText()));
      return;
    }
    int length = at - start - 2;
    int kept = Math.min(length, Term.STRING_BYTES);
    term[0] = Term.Type.STRING.tag();
    System.arraycopy(json, start + 1, term, 1, kept);
    term[kept + 1] = kept < length ? Term.CUT : Term.WHOLE;
    add(path, rule, term, kept + 2);
  }

  /** Returns whether a term may hold the string's bytes as they are: no escape, no surrogates. */
  private boolean skipString() {
    boolean plain = true;
    int end = at + 1;
    for (byte next; (next = json[end]) != '"'; end++) {
      if (next == '\\') {
        plain = false;
        end++;
      } else if ((next & 0xf0) == 0xf0) {
        plain = false;
      }
    }
    at = end + 1;
    return plain;
  }

  private void add(long path, Rule rule, Term value) {
    add(path, rule, value.bytes, value.bytes.length);
  }

  private void add(long path, Rule rule, byte[] bytes, int length) {
    if (rule.indexed) {
      entries.add(IndexKeys.entry(IndexKeys.TERM, path, bytes, length, number));
      if (arrayDepth == 0 && !alwaysDefined(path)) {
        defined = append(defined, definedCount++, path);
      }
    }
    if (rule.composite) {
      compositeTerms.put(path, Arrays.copyOf(bytes, length));
    }
  }

  private void addComposite(CompositeIndex index) {
    ByteBuffer terms = ByteBuffer.allocate(index.parts().size() * Term.MAX_BYTES);
    for (CompositeIndex.Part part : index.parts()) {
      byte[] bytes = compositeTerms.getOrDefault(part.path().id(), Term.UNDEFINED.bytes);
      terms.put(part.descending() ? Term.invert(bytes) : bytes);
    }
    entries.add(
        IndexKeys.entry(IndexKeys.COMPOSITE, index.id(), terms.array(), terms.position(), number));
  }

  // Applying must never fail on an item, and a tree has limits that an item does not.
  private Optional<GeoBox> box(int start) {
    try {
      return GeoBox.of(tree(start, at));
    } catch (UncheckedIOException e) {
      return Optional.of(GeoBox.WORLD);
    }
  }

  private void sortOutRepeats() {
    entries.sort(Arrays::compareUnsigned);
    int kept = 0;
    for (int i = 0; i < entries.size(); i++) {
      if (kept == 0 || !Arrays.equals(entries.get(i), entries.get(kept - 1))) {
        entries.set(kept++, entries.get(i));
      }
    }
    entries.subList(kept, entries.size()).clear();
  }

  private boolean isMember(long path, int firstMember) {
    for (int i = firstMember; i < memberCount; i++) {
      if (members[i] == path) {
        return true;
      }
    }
    return false;
  }

  private JsonNode tree(int from, int to) {
    try {
      return IndexPolicy.JSON.readTree(json, from, to - from);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static long[] append(long[] values, int count, long value) {
    long[] room = count < values.length ? values : Arrays.copyOf(values, count * 2);
    room[count] = value;
    return room;
  }
}
