package io.orrery.model;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.net.URLEncoder;

/** Percent-encoding as in a URL's path, where '+' stands for itself. */
public final class PercentEncoding {
  private PercentEncoding() {}

  /** Throws IllegalArgumentException for a broken escape. */
  public static String decode(String text) {
    return text.indexOf('%') < 0 ? text : URLDecoder.decode(text.replace("+", "%2B"), UTF_8);
  }

  public static String encode(String text) {
    return URLEncoder.encode(text, UTF_8).replace("+", "%20");
  }
}
