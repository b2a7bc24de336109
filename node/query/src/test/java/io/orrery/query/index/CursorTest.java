package io.orrery.query.index;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import io.orrery.proto.log.Item;
import io.orrery.query.index.PartitionReader.Direction;
import io.orrery.query.index.PartitionReader.IndexCursor;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class CursorTest {
  private static final IndexPath V = IndexPath.of("v");
  private static final IndexPolicy POLICY =
      IndexPolicy.parse(
          ByteString.copyFromUtf8(
              """
              {"spatialIndexes": [{"path": "/v/*"}],
               "compositeIndexes": [[{"path": "/v"}, {"path": "/w", "order": "descending"}]]}
              """));

  private final EditedPartition partition = EditedPartition.empty(POLICY);
  private final PartitionReader reader = partition.reader();
  private long lastNumber;

  private void add(String... members) {
    for (String member : members) {
      ByteString body = ByteString.copyFromUtf8("{" + member.replace('\'', '"') + "}");
      Item item = Item.newBuilder().setNumber(++lastNumber).setBody(body).build();
      partition.put(ByteString.copyFromUtf8("place" + lastNumber), item);
    }
  }

  /** Reads once straight through, and once with a new cursor for each entry. */
  private static List<Long> numbers(Function<ByteString, IndexCursor> open) {
    List<Long> numbers = new ArrayList<>();
    try (IndexCursor cursor = open.apply(ByteString.EMPTY)) {
      ByteString after = ByteString.EMPTY;
      for (boolean more = true; more; ) {
        try (IndexCursor resumed = open.apply(after)) {
          more = cursor.next();
          assertThat(resumed.next()).isEqualTo(more);
          if (more) {
            after = resumed.position();
            assertThat(after).isEqualTo(cursor.position());
            numbers.add(cursor.number());
          }
        }
      }
    }
    return numbers;
  }

  private List<Long> numbers(TermRange range, Direction direction) {
    return numbers(after -> reader.terms(V, range, direction, after));
  }

  @Test
  void valuesComeInTheOrderOfTheirTypesWithTiesByNumber() {
    add("'v':{}", "'v':[]", "'v':'a'", "'v':1e1", "'v':10", "'v':-0.5", "'v':true", "'v':null");
    add("'w':1", "'x':{'v':1}");

    assertThat(numbers(TermRange.ALL, Direction.ASCENDING))
        .containsExactly(9L, 10L, 8L, 7L, 6L, 4L, 5L, 3L, 2L, 1L);
    assertThat(numbers(TermRange.ALL, Direction.DESCENDING))
        .containsExactly(1L, 2L, 3L, 5L, 4L, 6L, 7L, 8L, 10L, 9L);
    assertThat(numbers(TermRange.ALL, Direction.ASCENDING_WITH_TIES_DESCENDING))
        .containsExactly(10L, 9L, 8L, 7L, 6L, 5L, 4L, 3L, 2L, 1L);
    assertThat(numbers(TermRange.above(Term.of(-0.5), false), Direction.ASCENDING))
        .containsExactly(4L, 5L);
  }

  @Test
  void stringsSortAsInJavaHoweverTheyAreSpelled() {
    List<String> sorted = List.of("", "\0", "\1", "a", "a\0", "é", "富", "🌋", "\uff21");
    add("'v':''", "'v':'\\u0000'", "'v':'\\u0001'", "'\\u0076':'\\u0061'", "'v':'a\\u0000'");
    add("'v':'é'", "'v':'富'", "'v':'🌋'", "'v':'\uff21'");

    List<String> found = new ArrayList<>();
    try (IndexCursor cursor =
        reader.terms(V, TermRange.ALL, Direction.ASCENDING, ByteString.EMPTY)) {
      while (cursor.next()) {
        found.add(cursor.terms().get(0).asString());
      }
    }
    assertThat(found).isEqualTo(sorted).isSortedAccordingTo(Comparator.naturalOrder());
    assertThat(numbers(TermRange.prefix("a"), Direction.ASCENDING)).containsExactly(4L, 5L);
  }

  @Test
  void aRangeThatEndsOnALongStringHoldsEveryStringThatStartsAlike() {
    String start = "x".repeat(Term.STRING_BYTES);
    add("'v':'" + start + "b'", "'v':'" + start + "a'", "'v':'" + start + "'");
    TermRange above = TermRange.above(Term.of(start + "a"), false);

    assertThat(above.exact()).isFalse();
    assertThat(numbers(above, Direction.ASCENDING)).containsExactly(1L, 2L);
    assertThat(numbers(TermRange.equalTo(Term.of(start)), Direction.ASCENDING)).containsExactly(3L);
  }

  @Test
  void theFirstOfTwoMembersWithOneNameCounts() {
    StringBuilder many = new StringBuilder();
    LongStream.range(0, 40).forEach(i -> many.append("'m").append(i).append("':0,"));
    add("'v':1,'v':2", many + "'v':1,'v':2");

    assertThat(numbers(TermRange.ALL, Direction.ASCENDING)).containsExactly(1L, 2L);
    assertThat(numbers(TermRange.equalTo(Term.of(2)), Direction.ASCENDING)).isEmpty();
  }

  @Test
  void unusualItemsAreIndexedToo() {
    add("'v':[" + "0,1,".repeat(10_000) + "2]", "'v':[-0,1e999,{},[],'\\ud800'],'':{'':[[]]}");
    add("'v':{'coordinates':[" + "9".repeat(2000) + ",0]}");

    assertThat(
            numbers(
                after ->
                    reader.terms(
                        V.elements(),
                        TermRange.ofType(Term.Type.NUMBER),
                        Direction.ASCENDING,
                        after)))
        .containsExactly(1L, 2L, 1L, 1L, 2L);
    assertThat(numbers(after -> reader.shapes(V, GeoBox.WORLD, after))).containsExactly(3L);
  }

  @Test
  void aCompositeIndexTakesEqualityAndThenARange() {
    add("'v':'a','w':1", "'v':'a','w':3", "'v':'a','w':2", "'v':'b','w':2", "'v':'a'", "'w':9");
    CompositeIndex index = reader.composites().get(0);
    TermRange range = index.range(List.of(Term.of("a")), TermRange.above(Term.of(1), false));

    assertThat(numbers(after -> reader.composite(index, range, Direction.ASCENDING, after)))
        .containsExactly(2L, 3L);
    assertThat(
            numbers(after -> reader.composite(index, TermRange.ALL, Direction.DESCENDING, after)))
        .containsExactly(4L, 5L, 1L, 3L, 2L, 6L);
  }

  @Test
  void aSearchFindsTheShapesWhoseBoxesTouchItsOwn() {
    Random random = new Random(1);
    List<GeoBox> boxes = new ArrayList<>();
    for (int i = 0; i < 500; i++) {
      GeoBox box = box(random);
      add(
          "'v':{'type':'LineString','coordinates':[[%s,%s],[%s,%s]]}"
              .formatted(box.west(), box.south(), box.east(), box.south()));
      boxes.add(box);
    }
    long matches = 0;
    for (int i = 0; i < 40; i++) {
      GeoBox wanted = box(random);
      List<Long> found = numbers(after -> reader.shapes(V, wanted, after));
      List<Long> touching =
          LongStream.rangeClosed(1, boxes.size())
              .filter(number -> crosses(boxes.get((int) number - 1), wanted))
              .boxed()
              .toList();
      assertThat(found)
          .containsAll(touching)
          .doesNotHaveDuplicates()
          .hasSizeLessThan(touching.size() * 3 / 2 + 10);
      matches += touching.size();
    }
    assertThat(matches).isGreaterThan(100);
  }

  private static GeoBox box(Random random) {
    double west = random.nextDouble(-20, 20);
    double south = random.nextDouble(0, 20);
    double size = Math.pow(2, random.nextDouble(-6, 5));
    return new GeoBox(west, south, west + size, south + size);
  }

  private static boolean crosses(GeoBox line, GeoBox box) {
    return line.west() <= box.east()
        && line.east() >= box.west()
        && line.south() >= box.south()
        && line.south() <= box.north();
  }
}
