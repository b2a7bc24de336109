package io.orrery.api.cosmos;

import com.google.protobuf.ByteString;
import com.google.protobuf.UnsafeByteOperations;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.ByteBufUtil;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpObject;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.handler.codec.http.TooLongHttpHeaderException;
import io.netty.handler.codec.http.TooLongHttpLineException;
import io.orrery.model.Admission;
import io.orrery.model.HybridRowBatch;
import io.orrery.model.Limits;
import io.orrery.model.OrreryException;
import io.orrery.proto.api.Response;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * One request, over HTTP or RNTBD, from its head to its answer. A body is kept only if its head was
 * accepted.
 */
final class Exchange {
  private static final String HEALTH_PATH = "/_health";

  /** Many clients read no answer until they have sent the whole body, so this much is skipped. */
  private static final long MAX_SKIPPED_BYTES = 64 << 20;

  private final CosmosApi api;
  private final boolean secure;
  private final HttpRequest head;
  private final Admission.Seat seat;

  /** Null for a health check, a request for addresses, and when the head was refused. */
  private @Nullable RestRequest request;

  private @Nullable Addresses addresses;

  /** Set instead of {@code request} for a path of the site. */
  private Site.@Nullable Visit visit;

  private @Nullable OrreryException refusal;
  private ByteString body = ByteString.EMPTY;
  private long bodyBytes;
  private long heldBytes;
  private boolean received;
  private boolean keepAlive;
  private boolean owesContinue;

  Exchange(CosmosApi api, boolean secure, HttpRequest head, Admission.Seat seat) {
    this.api = api;
    this.seat = seat;
    this.secure = secure;
    this.head = head;
    keepAlive = HttpUtil.isKeepAlive(head);
    owesContinue = HttpUtil.is100ContinueExpected(head);
    try {
      checkDecoded(head);
      if (!isHealthCheck()) {
        api.checkTransport(secure);
        accept(head);
        if (hasCredential()) {
          seat.claim();
        }
      }
      checkSize(HttpUtil.getContentLength(head, 0L));
    } catch (OrreryException e) {
      refusal = e;
      // Whether a client that was waiting for leave sends its body anyway cannot be known.
      keepAlive &= !owesContinue && (!hasCredential() || seat.isClaimed());
    }
  }

  void receive(HttpContent part) {
    int size = part.content().readableBytes();
    bodyBytes += size;
    received = part instanceof LastHttpContent;
    try {
      checkDecoded(part);
      checkSize(bodyBytes);
    } catch (OrreryException e) {
      refusal = refusal == null ? e : refusal;
      dropBody();
    }
    if (size > 0 && refusal == null && (request != null || visit != null)) {
      body = body.concat(UnsafeByteOperations.unsafeWrap(ByteBufUtil.getBytes(part.content())));
    }
  }

  /** A refusal does not wait for the body, unless closing the connection could then lose it. */
  boolean canStart() {
    return received || (refusal != null && (keepAlive || owesContinue));
  }

  boolean isEndless() {
    return bodyBytes > MAX_SKIPPED_BYTES;
  }

  boolean keepsAlive() {
    return keepAlive;
  }

  /**
   * The JavaScript SDK leaves a region on a 403 but never on a broken connection. False for others.
   */
  boolean sendElsewhere() {
    boolean needsTelling =
        head.headers().get(HttpHeaderNames.USER_AGENT, "").contains("azure-cosmos-js");
    if (needsTelling) {
      refusal = new OrreryException(403, 1008, "The region has an outage.");
    }
    return needsTelling;
  }

  void makeLast() {
    keepAlive = false;
  }

  /** True once, if the client is waiting to be told to send its body. */
  boolean takeContinue() {
    boolean owed = owesContinue;
    owesContinue = false;
    return owed;
  }

  CompletableFuture<Response> start() {
    if (refusal != null) {
      return CompletableFuture.completedFuture(refusal.toResponse());
    }
    if (addresses != null) {
      return CompletableFuture.completedFuture(addresses.toResponse());
    }
    try {
      if (visit != null) {
        return visit.run().apply(body);
      }
      return request == null ? api.health() : api.execute(request, body, secure);
    } catch (OrreryException e) {
      return CompletableFuture.completedFuture(e.toResponse());
    }
  }

  FullHttpResponse answer(Response given, ByteBufAllocator allocator) {
    boolean hybridRow = HybridRowBatch.isFormOf(body);
    dropBody();
    Response response =
        hasCredential() || seat.maySendToStranger(given.getBody().size())
            ? given
            : seat.noRoom().toResponse();
    FullHttpResponse http =
        request == null
            ? RestResponses.plain(response, allocator)
            : RestResponses.of(request, hybridRow, response, allocator);
    if (visit != null) {
      visit.describe().accept(response, http.headers());
    }
    http.headers().add(Headers.ACTIVITY_ID, RestResponses.activityId(head.headers()));
    if (!keepAlive || !head.protocolVersion().isKeepAliveDefault()) {
      http.headers().add(HttpHeaderNames.CONNECTION, keepAlive ? "keep-alive" : "close");
    }
    if (head.method().equals(HttpMethod.HEAD)) {
      http.content().clear();
    }
    return http;
  }

  private void accept(HttpRequest head) {
    if (api.site().serves(head.uri())) {
      visit = api.site().admit(head);
    } else if (Addresses.areAskedBy(head)) {
      Addresses asked = Addresses.parse(head);
      api.authenticate(asked.signed());
      addresses = asked;
    } else {
      request = api.authenticate(head);
    }
  }

  private boolean hasCredential() {
    return request != null || addresses != null || (visit != null && visit.signedIn());
  }

  private boolean isHealthCheck() {
    return head.uri().equals(HEALTH_PATH)
        && (head.method().equals(HttpMethod.GET) || head.method().equals(HttpMethod.HEAD));
  }

  /** After a failure the decoder passes on nothing more, so the connection is of no further use. */
  private void checkDecoded(HttpObject message) {
    Throwable failure = message.decoderResult().cause();
    if (failure == null) {
      return;
    }
    if (failure instanceof OrreryException untranslatable) {
      throw untranslatable;
    }
    keepAlive = false;
    received = true;
    if (failure instanceof TooLongHttpLineException) {
      throw new OrreryException(
          414, 0, "The request line is over " + CosmosApi.MAX_REQUEST_LINE_BYTES + " bytes.");
    }
    if (failure instanceof TooLongHttpHeaderException) {
      throw new OrreryException(
          431,
          0,
          "The request's headers are over %d bytes, or more than %d."
              .formatted(CosmosApi.MAX_HEADER_BYTES, Limits.MAX_HEADERS));
    }
    throw OrreryException.badRequest("The request is not valid HTTP/1.1.");
  }

  private void dropBody() {
    body = ByteString.EMPTY;
    seat.hold(-heldBytes);
    heldBytes = 0;
  }

  private void checkSize(long bytes) {
    if (visit != null) {
      visit.checkSize(bytes);
    } else if (bytes > Limits.MAX_ITEM_BYTES) {
      throw OrreryException.tooLarge(
          "The request's body is over the limit of 2 MB (" + Limits.MAX_ITEM_BYTES + " bytes).");
    }
    if (hasCredential() && refusal == null && (heldBytes == 0 || bytes > heldBytes)) {
      makeRoom(bytes);
    }
  }

  private void makeRoom(long bytes) {

    if (!seat.hasRoomFor(bytes)) {
      throw seat.noRoom();
    }
    if (bytes > Admission.SMALL_BYTES) {
      seat.hold(bytes - heldBytes);
      heldBytes = bytes;
    }
  }
}
