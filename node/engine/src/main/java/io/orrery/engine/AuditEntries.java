package io.orrery.engine;

import com.google.common.base.Ascii;
import com.google.protobuf.ByteString;
import com.google.protobuf.Message;
import com.google.protobuf.TextFormat;
import io.orrery.model.AccountKey;
import io.orrery.model.Definitions;
import io.orrery.proto.api.AdminRequest;
import io.orrery.proto.api.AuditEntry;
import io.orrery.proto.api.Request;
import io.orrery.proto.api.ResourceOperation;
import io.orrery.proto.api.Target;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Words requests for the audit log. Only what is named here is quoted, so no secret is. */
final class AuditEntries {
  private static final int MAX_CHARS = 400;

  /** Counted, so that one process's entries of the same millisecond keep their order. */
  private static final AtomicLong IDS = new AtomicLong(new SecureRandom().nextLong() >>> 2);

  private AuditEntries() {}

  static AuditEntry.Builder of(Request request, String principal, long nowMillis) {
    String kind = words(request.getOperationCase());
    AuditEntry.Builder entry =
        switch (request.getOperationCase()) {
          case DATABASE -> resource(kind, request.getDatabase(), false, "");
          case CONTAINER -> resource(kind, request.getContainer(), false, "");
          case USER ->
              resource(kind, request.getUser().getOperation(), request.getUser().getUpsert(), "");
          case PERMISSION ->
              resource(
                  kind,
                  request.getPermission().getOperation(),
                  request.getPermission().getUpsert(),
                  request.getPermission().getPermission());
          case SCRIPT ->
              resource(
                  words(request.getScript().getKind()),
                  request.getScript().getOperation(),
                  request.getScript().getUpsert(),
                  request.getScript().getId());
          case OFFER ->
              entry(
                  words(request.getOffer().getKindCase()) + " throughput",
                  join(" ", request.getOffer().getRid(), text(request.getOffer().getReplace())));
          case ADMIN -> admin(request.getAdmin());
          default -> entry(kind, "");
        };
    Target target = request.getTarget();
    String place = join("/", target.getDatabase(), target.getContainer(), target.getUser());
    return entry
        .setId(HexFormat.of().toHexDigits(IDS.incrementAndGet()))
        .setMillis(nowMillis)
        .setPrincipal(Ascii.truncate(principal, MAX_CHARS, "..."))
        .setSubject(Ascii.truncate(join(": ", place, entry.getSubject()), MAX_CHARS, "..."));
  }

  private static AuditEntry.Builder resource(
      String noun, ResourceOperation operation, boolean upsert, String id) {
    boolean creates = operation.getKind() == ResourceOperation.Kind.CREATE;
    ByteString body = operation.getBody();
    return entry(
        (creates && upsert ? "upsert" : words(operation.getKind())) + " " + noun,
        body.isEmpty() ? id : Definitions.summary(body));
  }

  private static AuditEntry.Builder admin(AdminRequest admin) {
    if (admin.hasSetKey()) {
      return entry(
          admin.getSetKey().getSecret().isEmpty() ? "revoke key" : "regenerate key",
          AccountKey.name(admin.getSetKey().getSlot()));
    }
    return entry(
        words(admin.getKindCase()),
        switch (admin.getKindCase()) {
          case FAILOVER -> text(admin.getFailover());
          case CONFIGURE -> text(admin.getConfigure());
          case ADD_REGION -> admin.getAddRegion();
          case REMOVE_REGION -> admin.getRemoveRegion();
          case FAULT ->
              join(
                  " ",
                  words(admin.getFault().getKind()),
                  text(admin.getFault().toBuilder().clearKind().build()));
          case SPLIT -> text(admin.getSplit());
          case DRAIN -> text(admin.getDrain());
          default -> "";
        });
  }

  private static AuditEntry.Builder entry(String action, String subject) {
    return AuditEntry.newBuilder().setAction(action).setSubject(subject);
  }

  private static String text(Message details) {
    return TextFormat.printer().emittingSingleLine(true).printToString(details).strip();
  }

  private static String words(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT).replace('_', ' ');
  }

  private static String join(String separator, String... parts) {
    return Stream.of(parts).filter(part -> !part.isEmpty()).collect(Collectors.joining(separator));
  }
}
