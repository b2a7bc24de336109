package io.orrery.client;

import com.google.errorprone.annotations.CheckReturnValue;
import io.orrery.proto.api.AdminRequest;
import io.orrery.proto.api.AdminResponse;
import io.orrery.proto.api.ExportCursor;
import io.orrery.proto.api.ExportPage;
import io.orrery.proto.api.ExportPlan;
import io.orrery.proto.api.Nothing;
import io.orrery.proto.api.PlanExport;
import io.orrery.proto.api.Request;
import io.orrery.proto.api.SavedItem;
import io.orrery.proto.api.SavedItems;
import java.time.Instant;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Reads containers as they were at one point, and fills new ones with that. None of it is charged
 * or throttled. Most users want the commands {@code orrery backup} and {@code orrery restore}.
 */
@CheckReturnValue
public final class BackupCalls {
  /** With 409: the change log no longer has the point that is being read. */
  public static final int POINT_LOST = 9010;

  private final Transport transport;

  BackupCalls(Transport transport) {
    this.transport = transport;
  }

  /** Describes every database and container as they are now. */
  public Operation<ExportPlan> plan() {
    return ask(
        Call.Kind.LOOKUP,
        Request.newBuilder(),
        AdminRequest.newBuilder().setPlanExport(PlanExport.getDefaultInstance()),
        AdminResponse::getExportPlan);
  }

  /** Describes the container that had a name at a time, or with null the last that had it. */
  public Operation<ExportPlan> plan(Container container, @Nullable Instant at) {
    if (at != null
        && (at.isBefore(Instant.ofEpochSecond(1))
            || at.getEpochSecond() >= Long.MAX_VALUE / 1000)) {
      throw new IllegalArgumentException("The time is out of range: " + at);
    }
    PlanExport.Builder plan =
        PlanExport.newBuilder().setAtMillis(at == null ? 0 : at.toEpochMilli());
    return ask(
        Call.Kind.LOOKUP,
        container.request(),
        AdminRequest.newBuilder().setPlanExport(plan),
        AdminResponse::getExportPlan);
  }

  public Operation<ExportPage> export(ExportCursor cursor) {
    return ask(
        Call.Kind.LOOKUP,
        Request.newBuilder(),
        AdminRequest.newBuilder().setExportItems(cursor),
        AdminResponse::getExportPage);
  }

  /**
   * Creates a container to be filled, which takes the id {@code as} when it is finished. It
   * replaces what an earlier restore to that id has left, and fails with 409 if the id is taken.
   */
  public Operation<Container> begin(Database database, ContainerSpec spec, String as) {
    Operation<Container> create = database.createContainer(spec);
    create.request.getContainerBuilder().setRestoresAs(as);
    return create;
  }

  /** Writes one or more of the first items, and yields how many. */
  public Operation<Integer> write(Container begun, List<SavedItem> items) {
    return ask(
        Call.Kind.WRITE,
        begun.request(),
        AdminRequest.newBuilder().setRestoreItems(SavedItems.newBuilder().addAllItems(items)),
        AdminResponse::getRestored);
  }

  /** Fails with 409 if the id has been taken meanwhile. */
  public Operation<AdminResponse> finish(Container begun) {
    return ask(
        Call.Kind.WRITE,
        begun.request(),
        AdminRequest.newBuilder().setFinishRestore(Nothing.getDefaultInstance()),
        answer -> answer);
  }

  private <T> Operation<T> ask(
      Call.Kind kind,
      Request.Builder request,
      AdminRequest.Builder admin,
      Function<AdminResponse, T> decoder) {
    return new Operation<>(
        transport, kind, request.setAdmin(admin), response -> decoder.apply(response.getAdmin()));
  }
}
