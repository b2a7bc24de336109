package io.orrery.model;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import io.orrery.proto.api.Response;
import io.orrery.proto.api.WriteItem;
import java.io.IOException;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** The requests are as the .NET SDK 3.61 sent them. */
class HybridRowBatchTest {
  private static final ByteString EVERY_KIND =
      bytes(
          """
          gfDY/38BCgAAAIHx2P9/JwAAAIhflo+BcFThf0MAAAAAAgAAABh7ImlkIjoiYiIsImsiOiJ4IiwibiI6MX2B8dj/
          fykAAACgZBm+gXBU4X9DFAAAAAIAAAAYeyJpZCI6ImIiLCJrIjoieCIsIm4iOjJ9AwyB8dj/fykAAABi1+GlgXBU
          4X9TBQAAAAIAAAABYhh7ImlkIjoiYiIsImsiOiJ4IiwibiI6M32B8dj/f0UAAACoEODCgXBU4X9TAQAAAAIAAAAB
          YjR7Im9wZXJhdGlvbnMiOlt7Im9wIjoiaW5jciIsInBhdGgiOiIvbiIsInZhbHVlIjoxfV19gfHY/38QAAAAmnOK
          x4FwVOF/EwIAAAACAAAAAWKB8dj/fxAAAADdA5TKgXBU4X8TBAAAAAIAAAABYg==
          """);

  private static final ByteString CONDITIONAL =
      bytes(
          """
          gfDY/38BCgAAAIHx2P9/JwAAAMlujZaBcFThf0MAAAAAAgAAABh7ImlkIjoiYiIsImsiOiJ4IiwibiI6MH2B8dj/
          fzAAAAB+bZvmgXBU4X9TBQAAAAIAAAABYhh7ImlkIjoiYiIsImsiOiJ4IiwibiI6MH0UCQQibm8i
          """);

  @Test
  void readsEveryKindOfOperation() {
    List<WriteItem.Builder> operations = BatchBody.parse(EVERY_KIND);

    assertThat(operations)
        .map(write -> write.getKind() + " " + write.getId() + (write.getMinimal() ? "!" : ""))
        .containsExactly("CREATE ", "UPSERT !", "REPLACE b", "PATCH b", "READ b", "DELETE b");
    assertThat(operations.get(2).getBody().toStringUtf8())
        .isEqualTo("{\"id\":\"b\",\"k\":\"x\",\"n\":3}");
    assertThat(BatchBody.parse(CONDITIONAL).get(1).getIfMatch()).isEqualTo("\"no\"");
  }

  @Test
  void writesEachColumnOfAResult() throws IOException {
    Response created =
        Response.newBuilder()
            .setStatus(201)
            .setEtag("e")
            .setBody(ByteString.copyFromUtf8("{}"))
            .setRequestCharge(2)
            .build();
    Response throttled =
        Response.newBuilder()
            .setStatus(429)
            .setSubStatus(3200)
            .setRetryAfterMillis(5)
            .setMessage("m")
            .build();

    assertThat(RecordIo.read(HybridRowBatch.render(List.of(created, throttled)), 10))
        .map(row -> HexFormat.of().formatHex(row.toByteArray()))
        .containsExactly(
            "817154e17f" + "0f" + "c900000000000000" + "0165" + "027b7d" + "10060000000000000040",
            "817154e17f"
                + "0b"
                + "ad010000800c0000"
                + "016d"
                + "0b0505000000"
                + "1006"
                + "0".repeat(16));
  }

  @Test
  void refusesAStreamWhoseChecksumIsWrong() {
    ByteString damaged =
        CONDITIONAL.substring(0, CONDITIONAL.size() - 1).concat(ByteString.copyFromUtf8("x"));

    assertThatThrownBy(() -> BatchBody.parse(damaged)).hasMessageContaining("not a well-formed");
  }

  /** Damage to a row comes with a right checksum, or it would not get past the framing. */
  @Test
  void damageIsReadOrRefusedWithA400() throws IOException {
    Random random = new Random(1);
    List<ByteString> rows = RecordIo.read(EVERY_KIND, 10);
    int refused = 0;
    for (int n = 0; n < 4000; n++) {
      ByteString stream =
          random.nextBoolean()
              ? damage(EVERY_KIND, random)
              : RecordIo.write(List.of(damage(rows.get(random.nextInt(rows.size())), random)));
      try {
        BatchBody.parse(stream);
      } catch (OrreryException e) {
        assertThat(e.status()).isEqualTo(400);
        refused++;
      }
    }
    assertThat(refused).isBetween(2000, 3900);
  }

  private static ByteString damage(ByteString whole, Random random) {
    byte[] bytes = whole.toByteArray();
    bytes[random.nextInt(bytes.length)] = (byte) random.nextInt();
    return ByteString.copyFrom(bytes);
  }

  private static ByteString bytes(String base64) {
    return ByteString.copyFrom(Base64.getMimeDecoder().decode(base64));
  }
}
