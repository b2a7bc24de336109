package io.orrery.server.sdk;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.orrery.proto.KeySignature;
import io.orrery.proto.api.KeySlot;
import io.orrery.server.sdk.RestClient.Answer;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/** Every kind of credential, good and bad, for an account with the containers d/c and d/other. */
final class Suspects {
  private static final String PERMISSIONS = "dbs/d/users/u/permissions";

  /** The letter is the one that the tables know it by, and the status is for when it is refused. */
  private record Suspect(String name, char letter, Credential credential, int refusal) {}

  interface Attempt {
    int status(Credential as) throws Exception;
  }

  private final List<Suspect> all = new ArrayList<>();
  private final RestClient rest;
  private final Credential owner;
  private String readOnlyKey;

  Suspects(TestAccount account, RestClient rest) throws Exception {
    this.rest = rest;
    owner = Credential.ofKey(account.key());
    create("dbs", "{'id':'d'}");
    create("dbs/d/colls", "{'id':'c','partitionKey':{'paths':['/k'],'version':2}}");
    create("dbs/d/colls", "{'id':'other','partitionKey':{'paths':['/k']}}");
    create("dbs/d/colls/c/docs", "{'id':'x','k':'a'}");
    create("dbs/d/users", "{'id':'u'}");

    String writes = grant("w", "All", "c", "");
    String brief =
        tokenIn(rest.call("GET", PERMISSIONS + "/w", "", "x-ms-documentdb-expiry-seconds", "1"));
    long briefExpires = Instant.now().getEpochSecond() + 1;
    token("a token to write", 'w', writes, 403);
    token("a token to read", 'r', grant("r", "Read", "c", ""), 403);
    token("a token for the key", 'k', grant("k", "All", "c", "a"), 403);
    token("a token for the item", 'i', grant("i", "All", "c/docs/x", "a"), 403);
    token("a token for another key", 'p', grant("p", "All", "c", "b"), 403);
    token("a token for another container", 'o', grant("o", "All", "other", ""), 403);
    token("an expired token", '!', brief, 403);
    token(
        "a token whose expiry was raised",
        '!',
        writes.replaceFirst("\\.(\\d{10})\\.", ".9$1."),
        401);
    token("a deleted permission's token", '!', grant("gone", "All", "c", ""), 401);
    assertThat(rest.call("DELETE", PERMISSIONS + "/gone", "").status()).isEqualTo(204);

    String revoked = account.regenerate(KeySlot.SECONDARY);
    token(
        "a revoked key's token",
        '!',
        tokenIn(rest.as(Credential.ofKey(revoked)).call("GET", PERMISSIONS + "/w", "")),
        401);
    all.add(new Suspect("a revoked key", '!', Credential.ofKey(revoked), 401));
    all.add(
        new Suspect(
            "the secondary key", '*', Credential.ofKey(account.regenerate(KeySlot.SECONDARY)), 0));
    all.add(new Suspect("the primary key", '*', owner, 0));
    for (KeySlot slot : List.of(KeySlot.PRIMARY_READONLY, KeySlot.SECONDARY_READONLY)) {
      readOnlyKey = account.regenerate(slot);
      all.add(new Suspect("a read-only key", 'R', Credential.ofKey(readOnlyKey), 403));
    }
    all.add(new Suspect("no credential", '!', Credential.NONE, 401));
    all.add(new Suspect("a wrong key", '!', Credential.ofKey(KeySignature.newKey()), 401));
    all.add(
        new Suspect(
            "an expired signature",
            '!',
            Credential.ofKey(account.key(), Duration.ofHours(1)),
            403));
    await().until(() -> Instant.now().getEpochSecond() >= briefExpires);
  }

  String readOnlyKey() {
    return readOnlyKey;
  }

  Credential lettered(char letter) {
    return all.stream()
        .filter(suspect -> suspect.letter() == letter)
        .findFirst()
        .orElseThrow()
        .credential();
  }

  /** Makes an attempt as each of them. Only read-write keys and those with a letter may get in. */
  void check(String allowed, Attempt attempt) throws Exception {
    for (Suspect suspect : all) {
      int status = attempt.status(suspect.credential());
      if (("*" + allowed).indexOf(suspect.letter()) >= 0) {
        assertThat(status).as(suspect.name()).isNotIn(401, 403, 405).isBetween(200, 499);
      } else {
        assertThat(status).as(suspect.name()).isEqualTo(suspect.refusal());
      }
    }
  }

  private void token(String name, char letter, String token, int refusal) {
    all.add(new Suspect(name, letter, Credential.ofToken(token), refusal));
  }

  private String grant(String id, String mode, String resource, String key) throws Exception {
    return tokenIn(
        create(
            PERMISSIONS,
            "{'id':'%s','permissionMode':'%s','resource':'dbs/d/colls/%s'%s}"
                .formatted(
                    id,
                    mode,
                    resource,
                    key.isEmpty() ? "" : ",'resourcePartitionKey':['" + key + "']")));
  }

  private Answer create(String path, String body) throws Exception {
    Answer answer = rest.call("POST", path, body.replace('\'', '"'));
    assertThat(answer.status()).as(answer.http().body()).isEqualTo(201);
    return answer;
  }

  private static String tokenIn(Answer permission) throws Exception {
    return permission.json().get("_token").asText();
  }
}
