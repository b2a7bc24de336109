package io.orrery.model;

import static io.orrery.model.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.protobuf.ByteString;
import io.orrery.proto.catalog.Container;
import io.orrery.proto.log.Conflict;
import io.orrery.proto.log.Item;
import io.orrery.proto.log.Mutation;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

class ItemRendererTest {
  private static final long LSN = (0x1234L << 40) + 0xABC;

  private final Container container =
      Container.newBuilder()
          .setDatabase(7)
          .setNumber(63)
          .addAllKeyPaths(List.of("/a/x", "/a/y", "/z"))
          .build();
  private final ItemRenderer renderer = new ItemRenderer(container);
  private final Item item =
      Item.newBuilder()
          .setBody(ByteString.copyFromUtf8("{\"id\":\"é\"}"))
          .setLsn(LSN)
          .setNumber((1L << 60) - 1)
          .setTimestamp(1_700_000_000)
          .build();

  @Test
  void appendsTheSystemProperties() throws IOException {
    JsonNode json = read(renderer.render(item).toStringUtf8());
    String rid = json.get("_rid").asText();
    assertThat(rid).isEqualTo("AAAAB4AAAD----------Dw==");
    assertThat(ResourceIds.databaseNumber(rid)).isEqualTo(7);
    assertThat(ResourceIds.containerNumber(rid)).isEqualTo(63);
    assertThat(ResourceIds.itemNumber(rid)).isEqualTo(item.getNumber());
    assertThat(json.get("id").asText()).isEqualTo("é");
    assertThat(json.get("_self").asText())
        .isEqualTo("dbs/AAAABw==/colls/AAAAB4AAAD8=/docs/" + rid + "/");
    assertThat(json.get("_etag").asText())
        .isEqualTo("\"0000003f-0000-0000-0012-340000000abc\"")
        .isEqualTo(renderer.etag(LSN));
    assertThat(json.get("_ts").asLong()).isEqualTo(1_700_000_000);
  }

  @Test
  void recognisesOnlyItsOwnEtags() {
    assertThat(renderer.versionOf(renderer.etag(LSN))).isEqualTo(LSN);
    String recreated = new ItemRenderer(container.toBuilder().setNumber(64).build()).etag(LSN);
    for (String other : List.of(recreated, Containers.etag(container), "", "*", "z".repeat(38))) {
      assertThat(renderer.versionOf(other)).as(other).isEqualTo(-1);
    }
  }

  @Test
  void refusesARidOfTheWrongKind() {
    assertRefused(400, "of a database", () -> ResourceIds.databaseNumber("shop!"));
    assertRefused(400, "of a container", () -> ResourceIds.containerNumber("AAAABw=="));
    assertRefused(400, "of a container", () -> ResourceIds.containerNumber("AAAABwAAAD8="));
    String range = ResourceIds.child(7, 63, ResourceIds.RANGE, 1);
    assertRefused(400, "of an item", () -> ResourceIds.itemNumber(range));
  }

  @Test
  void aConflictHoldsTheLostItemAndItsIdGivesItsPosition() throws IOException {
    Conflict.Builder position = Conflict.newBuilder().setEpoch(2).setLsn(LSN).setIndex(3);
    position.getLostBuilder().setEpk(ByteString.copyFrom(new byte[] {5, -1}));
    Conflict.Builder conflict = position.clone();
    conflict.getLostBuilder().setKind(Mutation.Kind.REPLACE).setItem(item);
    JsonNode json = read(renderer.render(conflict.build()).toStringUtf8());
    assertThat(json.get("operationType").asText()).isEqualTo("replace");
    assertThat(json.get("content").asText()).isEqualTo(renderer.render(item).toStringUtf8());
    assertThat(ItemRenderer.conflictPosition(json.get("id").asText())).isEqualTo(position.build());
    assertRefused(404, "no conflict", () -> ItemRenderer.conflictPosition("1-2-x-"));
  }

  @Test
  void aLostDeleteGivesTheIdAndKey() throws IOException {
    Conflict.Builder conflict = Conflict.newBuilder();
    conflict
        .getLostBuilder()
        .setKind(Mutation.Kind.DELETE)
        .setId("gone")
        .setKey(PartitionKeys.fromJson("[\"p\",2,{}]"));
    assertThat(read(renderer.render(conflict.build()).toStringUtf8()).get("content").asText())
        .isEqualTo("{\"id\":\"gone\",\"a\":{\"x\":\"p\",\"y\":2}}");
  }

  private static JsonNode read(String json) throws IOException {
    return new ObjectMapper().readTree(json);
  }
}
