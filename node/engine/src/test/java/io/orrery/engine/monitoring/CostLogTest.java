package io.orrery.engine.monitoring;

import static org.assertj.core.api.Assertions.assertThat;

import io.orrery.proto.api.QueryOperation;
import io.orrery.proto.api.ReadItem;
import io.orrery.proto.api.Request;
import io.orrery.proto.api.Response;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CostLogTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          SELECT c.f1 FROM c WHERE c.a = 'it\\'s' OR c.b = 1.5e3 | SELECT c.f1 FROM c WHERE c.a = ? OR c.b = ?
          SELECT c["a b"][0] FROM c WHERE c.x IN (1,2, "3")      | SELECT c["a b"][?] FROM c WHERE c.x IN (?)
          SELECT VALUE["secret"] FROM c WHERE c.a = ['secret']   | SELECT VALUE[?] FROM c WHERE c.a = [?]
          SELECT * FROM c WHERE c.a = @p1 -- secret              | SELECT * FROM c WHERE c.a = @p1
          SELECT * FROM c WHERE c.a = 'never closed secret       | SELECT * FROM c WHERE c.a = ?
          """)
  void aShapeHasNoLiteral(String query, String shape) {
    assertThat(QueryShape.of(query)).isEqualTo(shape);
  }

  @Test
  void itStaysBoundedAndPassesOverWhatIsQuickAndCheap() {
    CostLog log = new CostLog();
    Response answer = Response.newBuilder().setStatus(200).setRequestCharge(1).build();
    log.consider(
        Request.newBuilder().setReadItem(ReadItem.getDefaultInstance()).build(),
        "read_item",
        answer,
        CostLog.SLOW_NANOS - 1);
    assertThat(log.read().getShapesList()).isEmpty();

    for (int i = 0; i < 1000; i++) {
      Request query =
          Request.newBuilder()
              .setQuery(
                  QueryOperation.newBuilder().setText("SELECT c.p" + i + ", c.q".repeat(1000)))
              .build();
      log.consider(query, "query", answer, CostLog.SLOW_NANOS);
    }

    assertThat(log.read().getLogList()).hasSize(CostLog.MOST_KEPT);
    assertThat(log.read().getShapesList())
        .hasSize(CostLog.MOST_KEPT)
        .allMatch(cost -> cost.getShape().length() < 1100);
  }
}
