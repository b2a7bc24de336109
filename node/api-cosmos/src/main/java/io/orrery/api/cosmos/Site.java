package io.orrery.api.cosmos;

import com.google.protobuf.ByteString;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpRequest;
import io.orrery.model.OrreryException;
import io.orrery.proto.api.Response;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.function.Function;

/** Paths that are not Cosmos DB's, served on the same connections and under the same limits. */
public interface Site {
  /**
   * A request whose head has been accepted.
   *
   * @param signedIn whether the head showed a credential
   * @param run given the body, on the event loop; its future never fails
   * @param describe adds headers to the answer
   */
  record Visit(
      boolean signedIn,
      int maxBodyBytes,
      Function<ByteString, CompletableFuture<Response>> run,
      BiConsumer<Response, HttpHeaders> describe) {
    void checkSize(long bytes) {
      if (bytes > maxBodyBytes) {
        throw OrreryException.tooLarge(
            "The request's body is over the limit of " + maxBodyBytes + " bytes.");
      }
    }
  }

  boolean serves(String uri);

  /**
   * Called before any of the body is kept.
   *
   * @throws OrreryException to refuse the request
   */
  Visit admit(HttpRequest head);
}
