package io.orrery.query;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import io.orrery.query.value.Atom;
import io.orrery.query.value.JsonArray;
import io.orrery.query.value.Num;
import io.orrery.query.value.Value;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What the conformance cases leave out, with results from the language reference. */
class ExpressionTest {
  private static Value evaluate(String expression) {
    return Rows.of(
            Query.prepare("SELECT VALUE [" + expression + "]", ByteString.EMPTY)
                .runOver(List.of(), 1, ""))
        .get(0);
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = "=>",
      quoteCharacter = '`',
      textBlock =
          """
      1 < 'a', [1] < [2], undefined = undefined, 1 + 'a', NOT 1, @missing => []
      1 != null, 1 = '1', {a: 1, b: 2} = {b: 2, a: 1}, null <= null => [true, false, true, true]
      true OR undefined, false AND undefined, true AND undefined, false OR 1 => [true, false]
      NOT 1 = 2, 1 + 2 * 3, 'a' || 'b' = 'ab', undefined ?? null ?? 1, 1 ? 2 : 3 => [true, 7, true, null, 3]
      IS_BOOLEAN(false), IS_BOOLEAN(0) => [true, false]
      -1 >>> 28, ~5, 4294967297 | 0, -7 % 3, 0x1F => [15, -6, 1, -1, 31]
      2 IN (1, 2), 3 NOT IN (1, 2), 3 IN (1, undefined), 2 NOT BETWEEN 1 AND 3 => [true, true, false]
      'abc' LIKE 'a_c', 'a.c' LIKE 'a[^b]c', 'abc' LIKE 'a.c', '5%' LIKE '5!%' ESCAPE '!' => [true, true, false, true]
      'a\\nb' LIKE 'a%', RegexMatch('a\\nb', '^b', 'm'), RegexMatch('a', 'a', 'q') => [true, true]
      SUBSTRING('abcd', 1, 2), SUBSTRING('abcd', 0, -1), REPLICATE('ab', 2), REPLICATE('ab', 5001) => ["bc", "", "abab"]
      LASTINDEXOF('abcdeabc', 'abc'), LASTINDEXOF('abcdeabc', 'abc', 6), LASTINDEXOF('abcdeabc', 'abc', 7) => [5, 0, 5]
      ENDSWITH('aB', 'b', true), CONTAINS_ALL_CI('ab', 'A', 'B'), CONTAINS_ALL_CS('ab', 'a', 'B') => [true, true, false]
      NUMBERBIN(37.752, -100), NUMBERBIN(37.752, 0.1), NUMBERBIN(1, 0), ROUND(-6.5), POWER(2, 10) => [100, 37.7, -7, 1024]
      INTADD(9007199254740992, 1) = 0, ToString(INTADD(9007199254740992, 1)), INTBITRIGHTSHIFT(16, 4) => [false, "9007199254740993", 1]
      StringToNumber(' 60 '), StringToNumber('0x1'), IS_FINITE_NUMBER(8.9 / 0.0) => [60, false]
      ARRAY_CONTAINS_ALL([1, 2], 1, undefined), ARRAY_CONTAINS_ALL([1, 2], 5, undefined), ARRAY_MAX([1, 'a', true]) => [false, "a"]
      DateTimeFormat('2024-10-10 14:40:20', 'yyyy-MM-dd [hh:mm tt] ddd MMMM.FFF') => ["2024-10-10 [02:40 PM] Thu October."]
      DateTimeAdd('mm', 1, '2020-01-31'), DateTimeAdd('yy', 9000, '2020-01-31'), DAY('2021-02-30') => ["2020-02-29T00:00:00.0000000Z"]
      DateTimeBin('1969-12-31T23:30:00', 'hh'), AGO('d', 1) < NOW() => ["1969-12-31T23:00:00.0000000Z", true]
      VectorDistance([1, 0], [3, 4]), VectorDistance([0, 0], [3, 4], true, {distanceFunction: 'Euclidean'}), VectorDistance([1], [1, 2]) => [0.6, 5]
      ALL(SELECT 1 FROM x IN [1, 2] WHERE x > 0), ALL(SELECT 1 FROM x IN [1, 'a'] WHERE x > 0) => [true, false]
      FIRST(SELECT VALUE x FROM x IN [1, 2]), LAST(SELECT VALUE x FROM x IN [1, 2]) => [1, 2]
      (SELECT SUM(x) s, AVG(x) a, MIN(x) m, COUNT(x) c FROM x IN []) => [{"s": 0, "c": 0}]
      (SELECT SUM(x) s, MIN(x) l, MAX(x) m, COUNTIF(x = 1) c, MAKESET(x) u FROM x IN [1, 'a', 1]) => [{"l": 1, "m": "a", "c": 2, "u": [1, "a"]}]
      (SELECT VALUE MAX(x) FROM x IN [1, []]) => []
      """)
  void evaluates(String expressions, String expected) {
    assertThat(evaluate(expressions)).isEqualTo(Rows.json(expected));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      179.5, 0   | [170,-5],[-170,-5],[-170,5],[170,5],[170,-5]          | true
      0, 0       | [170,-5],[-170,-5],[-170,5],[170,5],[170,-5]          | false
      10, 89     | [0,80],[120,80],[-120,80],[0,80]                      | true
      5, 5       | [0,0],[0,10],[10,10],[10,0],[0,0]                     | false
      -150, -40  | [0,0],[0,10],[10,10],[10,0],[0,0]                     | true
      0, 40      | [-60,20],[70,20],[70,70],[-60,70],[-60,20]            | false
      """)
  void polygonsLieOnTheGlobe(String point, String ring, boolean inside) {
    assertThat(
            evaluate(
                "ST_WITHIN({type: 'Point', coordinates: [%s]}, {type: 'Polygon', coordinates: [[%s]]})"
                    .formatted(point, ring)))
        .isEqualTo(JsonArray.of(Atom.of(inside)));
  }

  @Test
  void measuresOnWgs84() {
    Value measures =
        evaluate(
            """
        ST_AREA({type: 'Polygon', coordinates: [[[31.8,-5],[32,-5],[32,-4.7],[31.8,-4.7],[31.8,-5]]]}),
        ST_DISTANCE({type: 'Point', coordinates: [0, 0]}, {type: 'Point', coordinates: [0, 90]}),
        ST_DISTANCE({type: 'Point', coordinates: [1, 0]}, {type: 'LineString', coordinates: [[0, -5], [0, 5]]})
        """);
    assertThat(((Num) measures.at(0)).value())
        .isBetween(735_970_283.05 - 100, 735_970_283.05 + 100);
    assertThat(((Num) measures.at(1)).value()).isBetween(10_001_965.72, 10_001_965.74);
    assertThat(((Num) measures.at(2)).value()).isBetween(111_319.48, 111_319.50);
  }

  @Test
  void patternsThatMakeBacktrackersStallAreAnswered() {
    assertThat(
            evaluate(
                "RegexMatch(REPLICATE('a', 5000), '(a+)+b'), REPLICATE('a', 5000) LIKE '%a%a%a%a%a%a%b'"))
        .isEqualTo(Rows.json("[false, false]"));
  }
}
