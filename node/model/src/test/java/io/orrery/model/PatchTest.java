package io.orrery.model;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import java.util.Collections;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PatchTest {
  private static final String ITEM =
      "{\"id\":\"a\",\"n\":1,\"exact\":0.10,\"list\":[1,2],\"o\":{\"a/b\":1}}";

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      "op":"add","path":"/list/1","value":9      | "list":[1,9,2]
      "op":"add","path":"/list/-","value":9      | "list":[1,2,9]
      "op":"add","path":"/list/2","value":9      | "list":[1,2,9]
      "op":"add","path":"/n","value":null        | "n":null,"exact":0.10
      "op":"set","path":"/list/1","value":9      | "list":[1,9]
      "op":"set","path":"/o/0","value":9         | "o":{"a/b":1,"0":9}
      "op":"replace","path":"/o/a~1b","value":[] | "o":{"a/b":[]}
      "op":"remove","path":"/list/0"             | "list":[2]
      "op":"incr","path":"/n","value":9007199254740992 | "n":9007199254740993
      "op":"incr","path":"/n","value":-0.5       | "n":0.5
      "op":"incr","path":"/fresh","value":2      | "fresh":2}
      "op":"move","from":"/n","path":"/list/0"   | "id":"a","exact":0.10,"list":[1,1,2]
      """)
  void changesTheItem(String operation, String expected) {
    assertThat(apply(operation)).contains(expected);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      "op":"add","path":"/list/3","value":9      | outside an array of 2
      "op":"add","path":"/no/such","value":9     | no object or array at /no
      "op":"add","path":"/n"                     | needs a value
      "op":"replace","path":"/no","value":9      | nothing at /no
      "op":"remove","path":"/list/2"             | nothing at /list/2
      "op":"incr","path":"/id","value":1         | is not a number
      "op":"incr","path":"/n","value":"1"        | needs a number
      "op":"incr","path":"/n","value":1e400      | too large a number
      "op":"move","from":"/o","path":"/o/inner"  | into itself
      "op":"set","path":"/_ts","value":1         | system property
      "op":"set","path":"n","value":1            | must look like /name
      "op":"copy","path":"/n"                    | op must be
      """)
  void refuses(String operation, String why) {
    assertThatThrownBy(() -> apply(operation))
        .isInstanceOf(OrreryException.class)
        .hasMessageContaining(why);
  }

  @Test
  void refusesAnEleventhOperation() {
    String operation = "\"op\":\"incr\",\"path\":\"/n\",\"value\":1";
    assertThat(apply(String.join("},{", Collections.nCopies(10, operation)))).contains("\"n\":11");
    assertThatThrownBy(() -> apply(String.join("},{", Collections.nCopies(11, operation))))
        .hasMessageContaining("1 to 10 operations");
  }

  private static String apply(String operation) {
    return Patch.parse(ByteString.copyFromUtf8("[{" + operation + "}]"))
        .applyTo(ByteString.copyFromUtf8(ITEM))
        .toStringUtf8();
  }

  @Test
  void anItemMayHaveMoreTokensThanAPatch() {
    String zeros = "[" + "0,".repeat(Limits.MAX_JSON_TOKENS) + "0]";
    String set = "[{\"op\":\"set\",\"path\":\"/y\",\"value\":%s}]";

    assertThat(
            Patch.parse(ByteString.copyFromUtf8(set.formatted("1")))
                .applyTo(ByteString.copyFromUtf8("{\"x\":" + zeros + "}"))
                .toStringUtf8())
        .endsWith("0],\"y\":1}");
    Refusals.assertRefused(
        400,
        "250000 JSON tokens",
        () -> Patch.parse(ByteString.copyFromUtf8(set.formatted(zeros))));
  }
}
