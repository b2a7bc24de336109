package io.orrery.engine;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.base.Throwables;
import com.google.common.io.Resources;
import com.google.protobuf.ByteString;
import io.orrery.model.Authenticator;
import io.orrery.model.BatchBody;
import io.orrery.model.Containers;
import io.orrery.model.Document;
import io.orrery.model.Keyring;
import io.orrery.model.OrreryException;
import io.orrery.model.PartitionKeys;
import io.orrery.model.Patch;
import io.orrery.model.Permissions;
import io.orrery.model.Principal;
import io.orrery.model.ResourceToken;
import io.orrery.proto.SessionToken;
import io.orrery.proto.catalog.StoredKeys;
import io.orrery.query.KeyRange;
import io.orrery.query.PageRequest;
import io.orrery.query.Query;
import io.orrery.query.value.CompactJson;
import io.orrery.query.value.JsonReader;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Base64;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Whatever a parser is given, it succeeds or refuses with a 4xx. Without JAZZER_FUZZ these run the
 * lines of resources/seeds, where findings are kept too.
 */
class ParsersFuzzTest {
  private static final Keyring KEYS =
      Keyring.of("account", StoredKeys.getDefaultInstance(), "a2V5");
  private static final ResourceToken ISSUED = new ResourceToken(7, 8, 9, 1_800_000_000);
  private static final Authenticator AUTHENTICATOR =
      new Authenticator(InstantSource.fixed(Instant.EPOCH));
  private static final ObjectMapper STRICT =
      new ObjectMapper().enable(DeserializationFeature.FAIL_ON_READING_DUP_TREE_KEY);
  private static final FuzzedContainer CONTAINER = new FuzzedContainer();

  private static final List<String> PAGED =
      List.of(
          "SELECT * FROM c",
          "SELECT * FROM c WHERE c.n > 0",
          "SELECT * FROM c ORDER BY c.n DESC",
          "SELECT c.id, t FROM c JOIN t IN c.tags ORDER BY c.id",
          "SELECT c.id, COUNT(1) AS n FROM c GROUP BY c.id",
          "SELECT DISTINCT VALUE c.id FROM c OFFSET 1 LIMIT 9");

  @MethodSource
  @FuzzTest(maxDuration = "1m")
  void sql(byte[] input) {
    mayRefuse(
        () -> {
          Query query = CONTAINER.prepare(text(input));
          query.explain();
          CONTAINER.page(query, PageRequest.first(KeyRange.ALL, 3));
          assertThat(JsonReader.parse(query.planJson(null)).isDefined()).isTrue();
        });
  }

  static Stream<Arguments> sql() throws IOException {
    return seeds("sql");
  }

  @MethodSource
  @FuzzTest(maxDuration = "1m")
  void sessionToken(byte[] input) {
    List<SessionToken> tokens;
    try {
      tokens = SessionToken.parseAll(text(input));
    } catch (IllegalArgumentException refused) {
      assertThat(refused).hasMessageContaining("session token");
      return;
    }
    tokens.forEach(
        token -> assertThat(SessionToken.parseAll(token.toString())).containsExactly(token));
  }

  static Stream<Arguments> sessionToken() throws IOException {
    return seeds("sessionToken");
  }

  @MethodSource
  @FuzzTest(maxDuration = "1m")
  void authorization(byte[] input) {
    String[] headers = text(input).split("\\|", 2);
    mayRefuse(
        () -> {
          Principal principal =
              AUTHENTICATOR.check(
                  KEYS,
                  new Authenticator.Credentials(headers[0], headers[headers.length - 1], null),
                  "get",
                  "dbs",
                  "");
          assertThat(principal.token())
              .as("the only credential that was ever made")
              .isEqualTo(ISSUED);
        });
  }

  static Stream<Arguments> authorization() throws IOException {
    return Stream.concat(
        seeds("authorization"), Stream.of(seed(ISSUED.sign(KEYS, KEYS.keys().get(0)))));
  }

  /** The input is the JSON inside the token. No continuation may lead out of the keys asked for. */
  @MethodSource
  @FuzzTest(maxDuration = "1m")
  void queryContinuation(byte[] input) {
    String token = Base64.getUrlEncoder().encodeToString(input);
    for (String sql : PAGED) {
      for (PageRequest request :
          List.of(
              PageRequest.first(CONTAINER.keyA(), 3).from(token),
              new PageRequest(
                  CONTAINER.keyA(), 3, "", text(input), Duration.ofSeconds(1), () -> false))) {
        mayRefuse(
            () ->
                assertThat(CONTAINER.page(CONTAINER.prepare(sql), request).rows())
                    .noneMatch(
                        row ->
                            row.toStringUtf8().contains(FuzzedContainer.SECRET)
                                && !text(input).contains(FuzzedContainer.SECRET)));
      }
    }
  }

  static Stream<Arguments> queryContinuation() throws IOException {
    return Stream.concat(
        seeds("queryContinuation"),
        PAGED.stream()
            .map(
                sql ->
                    CONTAINER.page(CONTAINER.prepare(sql), PageRequest.first(CONTAINER.keyA(), 1)))
            .map(
                page -> Arguments.of((Object) Base64.getUrlDecoder().decode(page.continuation()))));
  }

  @MethodSource
  @FuzzTest(maxDuration = "1m")
  void feedContinuation(byte[] input) {
    mayRefuse(() -> FeedOperations.Continuation.parse(text(input)));
    mayRefuse(
        () -> {
          List<FeedPosition> positions = FeedPosition.parse("c", text(input));
          assertThat(FeedPosition.parse("c", FeedPosition.token("c", positions)))
              .isEqualTo(positions);
          positions.forEach(
              position ->
                  position
                      .cut(CONTAINER.route)
                      .forEach(part -> assertThat(part.span().isEmpty()).isFalse()));
        });
  }

  static Stream<Arguments> feedContinuation() throws IOException {
    return seeds("feedContinuation");
  }

  /** What is stored is read by a parser that checks nothing, and must agree with one that does. */
  @MethodSource
  @FuzzTest(maxDuration = "1m")
  void document(byte[] input) {
    Document document;
    try {
      document = CONTAINER.route.parser().parse(ByteString.copyFrom(input));
    } catch (OrreryException refused) {
      assertThat(refused.status()).isIn(400, 413);
      return;
    }
    assertThat(CONTAINER.route.parser().parse(document.body())).isEqualTo(document);
    if (namesAreUnique(document.body())) {
      assertThat(CompactJson.read(document.body()))
          .isEqualTo(JsonReader.parse(document.body().toStringUtf8()));
    }
    FuzzedContainer fresh = new FuzzedContainer(List.of(document.body()));
    assertThat(
            fresh
                .page(
                    fresh.prepare("SELECT * FROM c WHERE IS_STRING(c.id)"),
                    PageRequest.first(KeyRange.ALL, 3))
                .rows())
        .singleElement()
        .satisfies(
            row ->
                assertThat(JsonReader.parse(row.toStringUtf8()).get("_etag").isDefined()).isTrue());
  }

  static Stream<Arguments> document() throws IOException {
    return seeds("document");
  }

  @MethodSource
  @FuzzTest(maxDuration = "1m")
  void body(byte[] input) {
    ByteString json = ByteString.copyFrom(input);
    mayRefuse(() -> Patch.parse(json).applyTo(FuzzedContainer.ITEMS.get(0)));
    mayRefuse(() -> BatchBody.parse(json));
    mayRefuse(() -> Containers.parse(json));
    mayRefuse(() -> Permissions.parse(json, link -> CONTAINER.route.container()));
    mayRefuse(() -> PartitionKeys.fromJson(text(input)));
  }

  static Stream<Arguments> body() throws IOException {
    return seeds("body");
  }

  /** Of two properties with one name, the two parsers keep different ones. */
  private static boolean namesAreUnique(ByteString json) {
    try {
      return STRICT.readTree(json.toStringUtf8()).isObject();
    } catch (IOException repeated) {
      return false;
    }
  }

  private static void mayRefuse(Runnable parsing) {
    try {
      parsing.run();
    } catch (RuntimeException e) {
      if (!(Throwables.getRootCause(e) instanceof OrreryException refusal)
          || refusal.status() / 100 != 4) {
        throw e;
      }
    }
  }

  private static String text(byte[] input) {
    return new String(input, UTF_8);
  }

  private static Stream<Arguments> seeds(String name) throws IOException {
    return Resources.readLines(Resources.getResource("seeds/" + name + ".txt"), UTF_8).stream()
        .map(ParsersFuzzTest::seed);
  }

  private static Arguments seed(String text) {
    return Arguments.of((Object) text.getBytes(UTF_8));
  }
}
