package io.orrery.client;

import static io.orrery.client.RetryTest.failure;
import static io.orrery.client.ScriptedEndpoint.status;
import static org.assertj.core.api.Assertions.assertThat;

import io.orrery.proto.api.ConsistencyLevel;
import io.orrery.proto.api.Request;
import io.orrery.proto.api.Response;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class SessionTest {
  private static final String ITEM = "{\"id\":\"a\"}";

  @RegisterExtension final ScriptedCluster cluster = new ScriptedCluster();
  private Container container;

  @BeforeEach
  void connect() {
    container = cluster.container();
  }

  private static Response answer(int status, String rid, String token) {
    return status(status, 0).toBuilder().setOwnerRid(rid).setSessionToken(token).build();
  }

  private void writeAt(Container target, String... tokens) {
    for (String token : tokens) {
      cluster.west.answer(answer(200, "rid", token));
      target.upsert(ITEM).execute();
    }
  }

  private Read read() {
    return container.read("a", Key.of("k"));
  }

  private Request sentBy(Operation<?> operation) {
    operation.execute();
    return cluster.west.last();
  }

  @Test
  void sendsTheFurthestPositionOfEachRange() {
    writeAt(container, "0:1#5", "1:1#9", "0:1#7", "0:1#6");

    Request sent = sentBy(read());

    assertThat(sent.getSessionToken().split(",")).containsExactlyInAnyOrder("0:1#7", "1:1#9");
    assertThat(sent.getTarget().getIntendedContainerRid()).isEqualTo("rid");
    assertThat(sent.getFailOnLostSession()).isTrue();
    assertThat(container.sessionToken()).isEqualTo(sent.getSessionToken());
  }

  @Test
  void aRefusalMovesTheSessionToo() {
    cluster.west.answer(answer(404, "rid", "0:1#8"));

    assertThat(failure(read()).isNotFound()).isTrue();

    assertThat(container.sessionToken()).isEqualTo("0:1#8");
  }

  @Test
  void sessionsAreSeparateUnlessShared() {
    Session shared = new Session();
    writeAt(container.inSession(shared), "0:1#5");
    OrreryClient other = cluster.client(cluster.builder().session(shared));

    assertThat(container.sessionToken()).isEmpty();
    assertThat(other.container("d", "c").sessionToken()).isEqualTo("0:1#5");
    assertThat(other.container("d", "other").sessionToken()).isEmpty();
  }

  @Test
  void aWeakerReadStaysOutsideTheSession() {
    writeAt(container, "0:1#5");
    cluster.west.answer(answer(200, "rid", "0:1#9"));

    assertThat(sentBy(read().consistency(ConsistencyLevel.EVENTUAL)).getSessionToken()).isEmpty();

    assertThat(container.sessionToken()).isEqualTo("0:1#5");
  }

  @Test
  void aNewEpochReplacesAnOldPositionOnlyOnceTheServerHasCheckedIt() {
    writeAt(container, "0:1#5");
    cluster.west.answer(answer(200, "rid", "0:2#70"));

    assertThat(sentBy(read().sessionToken("0:1#2")).getSessionToken()).isEqualTo("0:1#2");
    assertThat(container.sessionToken()).isEqualTo("0:1#5,0:2#70");

    writeAt(container, "0:2#71");
    assertThat(container.sessionToken()).isEqualTo("0:2#71");
  }

  @Test
  void aLostSessionFailsUntilTheLossIsAccepted() {
    writeAt(container, "0:1#5", "1:1#9");
    cluster.west.otherwise =
        request ->
            request.getSessionToken().contains("0:1#5")
                ? status(410, 9001).toBuilder().setRangeId("0").build()
                : status(200, 0);

    assertThat(failure(read())).isInstanceOf(SessionLostException.class);
    SessionLostException lost = (SessionLostException) failure(container.upsert(ITEM));
    assertThat(lost.outcomeUnknown()).isFalse();
    lost.acceptLoss();

    assertThat(sentBy(read()).getSessionToken()).isEqualTo("1:1#9");
  }

  @Test
  void dropsTheTokensOfAContainerThatWasRecreated() {
    writeAt(container, "0:1#500");
    cluster.west.answer(status(400, 1024), answer(200, "new", "0:1#1"));

    assertThat(sentBy(read()).getSessionToken()).isEmpty();

    assertThat(sentBy(read()).getTarget().getIntendedContainerRid()).isEqualTo("new");
    assertThat(container.sessionToken()).isEqualTo("0:1#1");
  }

  @Test
  void doesNotRepeatAnUnknownWriteInARecreatedContainer() {
    writeAt(container, "0:1#500");
    cluster.west.answer(status(408, 0));
    cluster.front.answer(status(400, 1024));

    assertThat(failure(container.upsert(ITEM)).outcomeUnknown()).isTrue();
  }
}
