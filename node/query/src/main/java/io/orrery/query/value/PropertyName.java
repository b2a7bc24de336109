package io.orrery.query.value;

import static java.nio.charset.StandardCharsets.UTF_8;

/** A name with its UTF-8 form, so that stored bytes can be searched without decoding them. */
public final class PropertyName {
  final String text;
  final byte[] utf8;

  public PropertyName(String text) {
    this.text = text;
    utf8 = text.getBytes(UTF_8);
  }
}
