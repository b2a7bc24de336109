package io.orrery.client;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.orrery.proto.api.Request;
import io.orrery.proto.api.Response;
import java.time.Duration;
import java.util.function.Function;

/** Changes items. However often the client has to send it, it is applied at most once. */
public abstract class WriteOperation<T, S extends WriteOperation<T, S>> extends Operation<T> {
  WriteOperation(
      Transport transport,
      Call.Scope scope,
      Request.Builder request,
      Function<Response, T> decoder) {
    super(transport, Call.Kind.WRITE, request, decoder);
    this.scope = scope;
  }

  /** Asks this region's endpoint and no other; fails with 403/3 if it is not the write region. */
  @CanIgnoreReturnValue
  public S region(String name) {
    region = name;
    return self();
  }

  /** Sends this token in place of the session's. */
  @CanIgnoreReturnValue
  public S sessionToken(String token) {
    request.setSessionToken(token);
    return self();
  }

  @CanIgnoreReturnValue
  @Override
  public S timeout(Duration limit) {
    super.timeout(limit);
    return self();
  }

  abstract S self();
}
