package io.orrery.client;

import com.google.common.collect.AbstractIterator;
import com.google.common.collect.Streams;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.google.protobuf.ByteString;
import io.orrery.proto.api.Request;
import java.util.Collections;
import java.util.Iterator;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A list of resources that is fetched in pages. Not for sharing between threads. */
public class Feed<T> {
  final Request.Builder request;
  @Nullable String region;
  Call.@Nullable Scope scope;

  private final Transport transport;
  private final Call.Kind kind;
  private final Function<Request.Builder, io.orrery.proto.api.Page.Builder> pageOf;
  private final Function<ByteString, T> decoder;

  Feed(
      Transport transport,
      Call.Kind kind,
      Request.Builder request,
      Function<Request.Builder, io.orrery.proto.api.Page.Builder> pageOf,
      Function<ByteString, T> decoder) {
    this.transport = transport;
    this.kind = kind;
    this.request = request;
    this.pageOf = pageOf;
    this.decoder = decoder;
  }

  /** The most resources in a page: 100 unless set, and as many as fit if negative. */
  @CanIgnoreReturnValue
  public Feed<T> pageSize(int maxItems) {
    pageOf.apply(request).setMaxItems(maxItems);
    return this;
  }

  public final Operation<Page<T>> firstPage() {
    return page("");
  }

  /** The page that starts at an earlier page's continuation. */
  public final Operation<Page<T>> page(String continuation) {
    Request.Builder paged = request.build().toBuilder();
    pageOf.apply(paged).setContinuation(continuation);
    Operation<Page<T>> operation =
        new Operation<>(
            transport,
            kind,
            paged,
            response ->
                new Page<>(
                    response.getItemsList().stream().map(decoder).toList(),
                    response.getContinuation(),
                    response.getSessionToken(),
                    response.getRegion(),
                    response.getQuery(),
                    response.getRequestCharge()));
    operation.region = region;
    operation.scope = scope;
    return operation;
  }

  /** Every resource. The stream blocks to fetch each page when it reaches it. */
  public final Stream<T> stream() {
    return Streams.stream(new Cursor());
  }

  private final class Cursor extends AbstractIterator<T> {
    private Iterator<T> current = Collections.emptyIterator();
    private @Nullable String continuation = "";

    @Override
    protected @Nullable T computeNext() {
      while (!current.hasNext()) {
        if (continuation == null) {
          return endOfData();
        }
        Page<T> page = page(continuation).execute();
        current = page.items().iterator();
        continuation = page.hasMore() ? page.continuation() : null;
      }
      return current.next();
    }
  }
}
