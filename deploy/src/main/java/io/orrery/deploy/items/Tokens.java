package io.orrery.deploy.items;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import java.io.IOException;

/** Copies JSON a token at a time. */
public final class Tokens {
  private Tokens() {}

  /** A number is copied as it is written, so that no digit is lost to a double. */
  public static void copy(JsonParser parser, JsonGenerator out) throws IOException {
    if (parser.currentToken().isNumeric()) {
      out.writeNumber(parser.getText());
    } else {
      out.copyCurrentEvent(parser);
    }
  }
}
