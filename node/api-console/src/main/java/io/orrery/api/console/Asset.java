package io.orrery.api.console;

import com.google.common.hash.Hashing;
import com.google.protobuf.UnsafeByteOperations;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaders;
import io.orrery.model.OrreryException;
import io.orrery.proto.api.Response;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** One of the console's files, which are resources under {@code web}. */
record Asset(String path, String type) {
  /** No folder's name has a dot, so no path leads out of the console's own. */
  private static final Pattern PATH = Pattern.compile("(?:/[\\w-]+){1,4}(?:\\.\\w+){0,2}\\.(\\w+)");

  private static final Map<String, String> TYPES =
      Map.of(
          "html", "text/html; charset=utf-8",
          "css", "text/css; charset=utf-8",
          "js", "text/javascript; charset=utf-8",
          "svg", "image/svg+xml");

  static Asset at(String path) {
    Matcher parts = PATH.matcher(path.equals("/") ? "/index.html" : path);
    String type = parts.matches() ? TYPES.get(parts.group(1)) : null;
    if (type == null) {
      throw missing();
    }
    return new Asset(parts.group(), type);
  }

  /** Blocks. Answers 304 if the browser's copy has the same ETag. */
  Response read(String cachedEtag) {
    try (InputStream file = Asset.class.getResourceAsStream("web" + path)) {
      if (file == null) {
        throw missing();
      }
      byte[] bytes = file.readAllBytes();
      String etag = "\"" + Hashing.murmur3_128().hashBytes(bytes) + "\"";
      Response.Builder response = Response.newBuilder().setEtag(etag);
      return etag.equals(cachedEtag)
          ? response.setStatus(304).build()
          : response.setStatus(200).setBody(UnsafeByteOperations.unsafeWrap(bytes)).build();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The browser asks each time whether its copy is current, so an upgrade shows at once. */
  void describe(HttpHeaders headers) {
    headers.set(HttpHeaderNames.CONTENT_TYPE, type).set(HttpHeaderNames.CACHE_CONTROL, "no-cache");
  }

  private static OrreryException missing() {
    return OrreryException.notFound("The console has no such file. It starts at /_console/.");
  }
}
