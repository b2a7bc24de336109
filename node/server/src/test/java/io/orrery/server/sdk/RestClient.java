package io.orrery.server.sdk;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.util.Map;
import java.util.stream.Stream;

/** Sends signed requests with the JDK's HTTP client, as an application without an SDK would. */
final class RestClient {
  private static final ObjectMapper MAPPER = new ObjectMapper();

  record Answer(int status, HttpResponse<String> http) {
    String header(String name) {
      return http.headers().firstValue(name).orElse("");
    }

    JsonNode json() throws IOException {
      return MAPPER.readTree(http.body());
    }
  }

  private final TestAccount account;
  private final HttpClient http;
  private final Credential credential;

  RestClient(TestAccount account) throws IOException, GeneralSecurityException {
    this(
        account,
        HttpClient.newBuilder().sslContext(account.tls()).build(),
        Credential.ofKey(account.key()));
  }

  private RestClient(TestAccount account, HttpClient http, Credential credential) {
    this.account = account;
    this.http = http;
    this.credential = credential;
  }

  RestClient as(Credential other) {
    return new RestClient(account, http, other);
  }

  /** {@code path} gives names, has no outer slashes, and needs no escaping. */
  Answer call(String method, String path, String body, String... headers) throws Exception {
    return send(request(method, path, body.getBytes(UTF_8), headers));
  }

  HttpRequest.Builder request(String method, String path, byte[] body, String... headers) {
    HttpRequest.Builder request =
        unsigned(path).method(method, HttpRequest.BodyPublishers.ofByteArray(body));
    proof(method, path).forEach(request::header);
    for (int i = 0; i < headers.length; i += 2) {
      request.setHeader(headers[i], headers[i + 1]);
    }
    return request;
  }

  /** The headers that authenticate a request. */
  Map<String, String> proof(String method, String path) {
    String signed = path.replaceAll("/operations.*|^addresses.*resolveFor=|&.*", "");
    String[] segments = signed.split("/");
    boolean feed = segments.length % 2 == 1;
    String type = segments[segments.length - (feed ? 1 : 2)];
    String link =
        feed
            ? signed.substring(0, Math.max(0, signed.lastIndexOf('/')))
            : signed.replaceFirst("^offers/", "");
    return credential.headers(method, type, link);
  }

  HttpRequest.Builder unsigned(String path) {
    return HttpRequest.newBuilder(URI.create(account.endpoint() + "/" + path))
        .timeout(Duration.ofSeconds(30));
  }

  /** Header names and values, alternating. */
  String[] signature(String method, String type, String link) {
    return credential.headers(method, type, link).entrySet().stream()
        .flatMap(header -> Stream.of(header.getKey(), header.getValue()))
        .toArray(String[]::new);
  }

  Answer send(HttpRequest.Builder request) throws IOException, InterruptedException {
    HttpResponse<String> response =
        http.send(request.build(), HttpResponse.BodyHandlers.ofString());
    return new Answer(response.statusCode(), response);
  }
}
