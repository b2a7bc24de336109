package io.orrery.deploy.copy;

/** An item of the source cannot be stored in the target. */
final class CopyException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  CopyException(String item, String why) {
    super(
        "Cannot copy the item %s: %s. Change or delete it in the source, then copy with --restart."
            .formatted(item, why.replaceFirst("\\.$", "")));
  }
}
