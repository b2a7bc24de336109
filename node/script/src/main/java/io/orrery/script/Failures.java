package io.orrery.script;

import com.google.common.base.Ascii;
import io.orrery.model.Limits;
import io.orrery.model.OrreryException;

/** How a script's failure reads. Applications match on the wording that Azure uses. */
final class Failures {
  private static final int MAX_DETAIL_CHARS = 8192;

  private Failures() {}

  static OrreryException notCompiled(String detail) {
    return OrreryException.badRequest(encountered("compiling Javascript", detail));
  }

  static OrreryException threw(int number, String detail) {
    return new OrreryException(400, number, encountered("executing function", detail));
  }

  static OrreryException stopped(String because) {
    return OrreryException.timeout(
        "The script " + because + ". It was stopped, and had no effect.");
  }

  static OrreryException resultTooLarge() {
    return OrreryException.tooLarge(
        "The script's result is larger than " + Limits.MAX_PAGE_BYTES + " bytes.");
  }

  private static String encountered(String activity, String detail) {
    return "Encountered exception while %s. Exception = %s"
        .formatted(activity, Ascii.truncate(detail, MAX_DETAIL_CHARS, "..."));
  }
}
