package io.orrery.api.console;

import static io.orrery.model.OrreryException.unauthorized;

import com.google.common.base.Ticker;
import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import io.orrery.engine.Gate;
import io.orrery.model.Authenticator;
import io.orrery.model.OrreryException;
import io.orrery.model.Principal;
import io.orrery.proto.KeySignature;
import java.security.SecureRandom;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Base64;
import java.util.concurrent.TimeUnit;

/**
 * Who is signed in at one listener. A browser holds a random token rather than the key, and the
 * token is worth no more than the key is at the time of each call. Thread-safe.
 */
final class SignIns {
  private static final Duration TICKET_LIFETIME = Duration.ofHours(1);
  private static final Duration SESSION_LIFETIME = Duration.ofHours(12);

  private static final int MAX_KEPT = 1000;
  private static final int SECRET_BYTES = 24;
  private static final String VERB = "post";
  private static final String TYPE = "console";

  private final Gate gate;
  private final InstantSource clock;
  private final SecureRandom random = new SecureRandom();
  private final Cache<String, String> keysByTicket;
  private final Cache<String, Principal> sessions;

  SignIns(Gate gate, InstantSource clock) {
    this.gate = gate;
    this.clock = clock;
    keysByTicket = lasting(TICKET_LIFETIME, clock);
    sessions = lasting(SESSION_LIFETIME, clock);
  }

  String issueTicket(String key) {
    String ticket = secret();
    keysByTicket.put(ticket, key);
    return ticket;
  }

  /** Returns a session's token, once for each ticket. */
  String redeem(String ticket) {
    String key = keysByTicket.asMap().remove(ticket);
    if (key == null) {
      throw unauthorized("That link has been used, or has expired. Sign in with a key.");
    }
    return withKey(key);
  }

  /** Returns a session's token. */
  String withKey(String key) {
    Principal principal = authenticate(key);
    String token = secret();
    sessions.put(token, principal);
    return token;
  }

  /** Throws a 401 if the session has ended, as it does when its key is revoked. */
  Principal principalOf(String token) {
    Principal principal = sessions.getIfPresent(token);
    if (principal == null) {
      throw unauthorized("Your sign-in has expired, or the node has restarted. Sign in again.");
    }
    try {
      gate.authorize(principal, Gate.READ_ACCOUNT);
    } catch (OrreryException refusal) {
      if (refusal.status() == 401) {
        end(token);
      }
      throw refusal;
    }
    return principal;
  }

  void end(String token) {
    sessions.invalidate(token);
  }

  /** Signs as any client would, so that it is the gate that judges the key. */
  private Principal authenticate(String key) {
    String date = KeySignature.date(clock.instant());
    try {
      String signature = new KeySignature(key).authorization(VERB, TYPE, "", date);
      return gate.authenticate(
          new Authenticator.Credentials(signature, date, null), VERB, TYPE, "");
    } catch (IllegalArgumentException notBase64) {
      throw wrongKey();
    } catch (OrreryException refusal) {
      throw refusal.status() == 401 ? wrongKey() : refusal;
    }
  }

  private static OrreryException wrongKey() {
    return unauthorized("That is not one of this account's keys.");
  }

  private String secret() {
    byte[] bytes = new byte[SECRET_BYTES];
    random.nextBytes(bytes);
    return Base64.getUrlEncoder().encodeToString(bytes);
  }

  /** By the time of day, which goes on while a laptop sleeps. */
  private static <V> Cache<String, V> lasting(Duration lifetime, InstantSource clock) {
    Ticker ticker =
        new Ticker() {
          @Override
          public long read() {
            return TimeUnit.MILLISECONDS.toNanos(clock.millis());
          }
        };
    return CacheBuilder.newBuilder()
        .ticker(ticker)
        .expireAfterWrite(lifetime)
        .maximumSize(MAX_KEPT)
        .build();
  }
}
