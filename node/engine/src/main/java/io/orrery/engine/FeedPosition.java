package io.orrery.engine;

import static io.orrery.model.OrreryException.badRequest;

import com.google.common.base.Splitter;
import io.orrery.model.OrreryException;
import io.orrery.proto.peer.ChangesRead;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Where a change feed stands in some keys. It names no partition, so that it outlives a split.
 *
 * @param from a read with nothing but its start set
 */
record FeedPosition(Span span, ChangesRead from) {
  private static final int MAX_TOKEN_CHARS = 64 << 10;
  private static final Pattern PART =
      Pattern.compile("((?:[0-9A-F]{2})*+)-((?:[0-9A-F]{2})++)-(t?)(\\d{0,16})");

  /** A token begins with its container and mode, which the reader must match. */
  static String token(String owner, List<FeedPosition> positions) {
    return positions.stream()
        .map(FeedPosition::text)
        .collect(Collectors.joining(";", owner + ";", ""));
  }

  static List<FeedPosition> parse(String owner, String token) {
    if (!token.startsWith(owner + ";") || token.length() > MAX_TOKEN_CHARS) {
      throw invalid();
    }
    return Splitter.on(';')
        .omitEmptyStrings()
        .splitToStream(token.substring(owner.length()))
        .map(FeedPosition::parsePart)
        .toList();
  }

  FeedPosition within(Span bounds) {
    return new FeedPosition(span.within(bounds.start(), bounds.end()), from);
  }

  FeedPosition after(long lsn) {
    return new FeedPosition(span, ChangesRead.newBuilder().setAfterLsn(lsn).build());
  }

  /** One position for each partition that holds some of its keys. */
  Stream<FeedPosition> cut(Route route) {
    return route.ranges().stream()
        .map(span::within)
        .filter(part -> !part.isEmpty())
        .map(part -> new FeedPosition(part, from));
  }

  private String text() {
    String start =
        from.hasAfterLsn()
            ? Long.toString(from.getAfterLsn())
            : from.hasSinceSeconds() ? "t" + from.getSinceSeconds() : "";
    return span.keys().min() + "-" + span.keys().max() + "-" + start;
  }

  private static FeedPosition parsePart(String text) {
    Matcher part = PART.matcher(text);
    if (!part.matches()) {
      throw invalid();
    }
    ChangesRead.Builder from = ChangesRead.newBuilder();
    if (!part.group(4).isEmpty() && part.group(3).isEmpty()) {
      from.setAfterLsn(Long.parseLong(part.group(4)));
    } else if (!part.group(4).isEmpty()) {
      from.setSinceSeconds(Long.parseLong(part.group(4)));
    }
    return new FeedPosition(
        new Span(Route.bound(part.group(1)), Route.bound(part.group(2))), from.build());
  }

  private static OrreryException invalid() {
    return badRequest(
        "The continuation token was not made by this container's change feed, in this mode.");
  }
}
