package io.orrery.client;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.orrery.proto.api.Request;
import io.orrery.proto.api.Response;
import java.util.List;

/**
 * One transaction of up to 100 operations in one logical partition. It yields an answer for each,
 * or fails with a {@link BatchException} and changes nothing.
 */
public final class Batch extends WriteOperation<List<ItemResponse>, Batch> {
  private static final int FAILED_DEPENDENCY = 424;

  Batch(Transport transport, Call.Scope scope, Request.Builder request) {
    super(transport, scope, request, response -> answers(response, transport.settings().json()));
  }

  /** Adds a write of the same container, as it is now. */
  @CanIgnoreReturnValue
  public Batch add(Write write) {
    request.getBatchBuilder().addOperations(Steps.of(write, request.getTarget()));
    return this;
  }

  /** Adds a read, which sees the writes before it. If it finds nothing, the batch fails. */
  @CanIgnoreReturnValue
  public Batch add(Read read) {
    request.getBatchBuilder().addOperations(Steps.of(read, request.getTarget()));
    return this;
  }

  @Override
  Batch self() {
    return this;
  }

  private static List<ItemResponse> answers(Response response, Json json) {
    List<Response> parts = response.getResultsList();
    for (int index = 0; index < parts.size(); index++) {
      int status = parts.get(index).getStatus();
      if (status >= 400 && status != FAILED_DEPENDENCY) {
        throw new BatchException(index, parts.get(index));
      }
    }
    if (response.getStatus() != 200) {
      throw new IllegalStateException("a batch failed without naming the operation that did");
    }
    return parts.stream().map(part -> Steps.answer(response, part, json)).toList();
  }
}
