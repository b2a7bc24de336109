package io.orrery.client;

import io.orrery.proto.SessionToken;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.stream.Collectors;

/**
 * What one user of the database has seen and written. Under Session consistency, operations that
 * share a session read their own writes and never go back in time. Threads and clients may share
 * one.
 */
public final class Session {
  private final ConcurrentMap<Name, Tokens> containers = new ConcurrentHashMap<>();

  record Name(String database, String container) {}

  /**
   * The furthest position seen in each range of one container. A range has more than one while a
   * position from an older epoch has yet to be checked: a later epoch does not prove it survived.
   */
  record Tokens(String rid, List<SessionToken> positions, String text) {
    static final Tokens NONE = new Tokens("", List.of(), "");

    static Tokens of(String rid, List<SessionToken> positions) {
      return new Tokens(
          rid,
          positions,
          positions.size() == 1
              ? positions.get(0).toString()
              : positions.stream().map(SessionToken::toString).collect(Collectors.joining(",")));
    }

    Tokens with(SessionToken seen, List<SessionToken> checked) {
      List<SessionToken> next = new ArrayList<>(positions.size() + 1);
      boolean covered = false;
      for (SessionToken held : positions) {
        if (!held.rangeId().equals(seen.rangeId())) {
          next.add(held);
        } else if (held.epoch() == seen.epoch()) {
          next.add(held.merge(seen));
          covered = true;
        } else if (held.epoch() > seen.epoch() || !checked.contains(held)) {
          next.add(held);
        }
      }
      if (!covered) {
        next.add(seen);
      }
      return next.equals(positions) ? this : of(rid, next);
    }
  }

  /** Forgets everything, so that the next operation starts a new session. */
  public void clear() {
    containers.clear();
  }

  Tokens tokens(Name name) {
    return containers.getOrDefault(name, Tokens.NONE);
  }

  /** Notes the token in the answer to a request that carried {@code sent}. */
  void observe(Name name, String rid, String token, Tokens sent) {
    if (token.isEmpty() || token.equals(sent.text())) {
      return;
    }
    for (SessionToken seen : SessionToken.parseAll(token)) {
      containers.compute(
          name,
          (unused, held) -> {
            if (held != null && (rid.isEmpty() || held.rid().equals(rid))) {
              return held.with(seen, sent.positions());
            }
            // A late answer from a container that has since been replaced says nothing new.
            return held != null && sent.rid().equals(rid) ? held : Tokens.of(rid, List.of(seen));
          });
    }
  }

  /** Drops the tokens of a container that has been deleted. */
  void forgetContainer(Name name, String rid) {
    containers.computeIfPresent(name, (unused, held) -> held.rid().equals(rid) ? null : held);
  }

  /** Drops what {@code sent} and its epochs say of one range, or of all when none is named. */
  void forgetLost(Name name, String rangeId, Tokens sent) {
    List<SessionToken> lost =
        sent.positions().stream()
            .filter(token -> rangeId.isEmpty() || token.rangeId().equals(rangeId))
            .toList();
    containers.computeIfPresent(
        name,
        (unused, held) ->
            Tokens.of(
                held.rid(),
                held.positions().stream().filter(token -> !sameEpoch(lost, token)).toList()));
  }

  private static boolean sameEpoch(List<SessionToken> tokens, SessionToken token) {
    return tokens.stream()
        .anyMatch(
            other -> other.rangeId().equals(token.rangeId()) && other.epoch() == token.epoch());
  }
}
