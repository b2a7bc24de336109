package io.orrery.api.grpc;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.orrery.engine.Gate;
import io.orrery.model.Authenticator;
import io.orrery.model.OrreryException;
import io.orrery.model.Principal;
import io.orrery.proto.KeySignature;
import io.orrery.proto.api.Request;
import io.orrery.proto.api.RequestBatch;
import io.orrery.proto.api.Response;
import java.util.concurrent.CompletableFuture;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Whoever is at the other end of one stream. Confined to its event loop. */
final class Caller {

  private final Gate gate;
  private final UnaryOperator<Response> withEndpoints;
  private Principal principal;

  /** Why the latest credential was not accepted. The one before it no longer counts. */
  private @Nullable OrreryException refusal;

  /** Throws what {@link Gate#authenticate} does. */
  Caller(
      Gate gate,
      @Nullable String authorization,
      @Nullable String date,
      UnaryOperator<Response> withEndpoints) {
    this.gate = gate;
    this.withEndpoints = withEndpoints;
    principal = authenticate(gate, authorization, date);
  }

  /** Takes the batch's credential, if it brings one, in place of the stream's. */
  void renew(RequestBatch batch) {
    if (!batch.getAuthorization().isEmpty()) {
      try {
        principal = authenticate(gate, batch.getAuthorization(), batch.getDate());
        refusal = null;
      } catch (OrreryException e) {
        refusal = e;
      }
    }
  }

  CompletableFuture<Response> execute(Request request) {
    if (refusal != null) {
      return completedFuture(refusal.toResponse());
    }
    CompletableFuture<Response> response = gate.execute(principal, request);
    return request.hasReadAccount() ? response.thenApply(withEndpoints) : response;
  }

  /** Throws unless the credential is still in force. */
  void check() {
    if (refusal != null) {
      throw refusal;
    }
    gate.authorize(principal, Gate.READ_ACCOUNT);
  }

  boolean isDropped() {
    return gate.dropsClients();
  }

  private static Principal authenticate(
      Gate gate, @Nullable String authorization, @Nullable String date) {
    return gate.authenticate(
        new Authenticator.Credentials(authorization, date, null),
        KeySignature.GRPC_VERB,
        KeySignature.GRPC_TYPE,
        "");
  }
}
