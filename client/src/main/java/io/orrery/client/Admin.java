package io.orrery.client;

import com.google.errorprone.annotations.CheckReturnValue;
import io.orrery.proto.api.AdminRequest;
import io.orrery.proto.api.AuditReport;
import io.orrery.proto.api.ClusterStatus;
import io.orrery.proto.api.Configure;
import io.orrery.proto.api.Drain;
import io.orrery.proto.api.Failover;
import io.orrery.proto.api.Fault;
import io.orrery.proto.api.KeyReport;
import io.orrery.proto.api.KeySlot;
import io.orrery.proto.api.NodeDiagnostics;
import io.orrery.proto.api.Nothing;
import io.orrery.proto.api.PartitionDigests;
import io.orrery.proto.api.PartitionUsage;
import io.orrery.proto.api.ReadAudit;
import io.orrery.proto.api.Request;
import io.orrery.proto.api.SetKey;
import io.orrery.proto.api.SplitRange;
import java.time.Instant;
import java.util.List;

/**
 * What an operator can ask of the cluster. A change answers once it has taken full effect, within
 * the client's admin timeout.
 */
@CheckReturnValue
public final class Admin {
  private static final Nothing NOTHING = Nothing.getDefaultInstance();

  private final Transport transport;

  Admin(Transport transport) {
    this.transport = transport;
  }

  public Operation<ClusterStatus> status() {
    return withStatus(Call.Kind.LOOKUP, AdminRequest.newBuilder().setStatus(NOTHING));
  }

  /** Makes a region the write region without losing a write. */
  public Operation<ClusterStatus> failover(String region) {
    return failover(region, false);
  }

  /** With force, promotes the region at once: writes that it has not received are lost. */
  public Operation<ClusterStatus> failover(String region, boolean force) {
    return change(
        AdminRequest.newBuilder()
            .setFailover(Failover.newBuilder().setRegion(region).setForce(force)));
  }

  /** Changes the settings that are present in {@code changes}. */
  public Operation<ClusterStatus> configure(Configure changes) {
    return change(AdminRequest.newBuilder().setConfigure(changes));
  }

  public Operation<ClusterStatus> addRegion(String region) {
    return change(AdminRequest.newBuilder().setAddRegion(region));
  }

  public Operation<ClusterStatus> removeRegion(String region) {
    return change(AdminRequest.newBuilder().setRemoveRegion(region));
  }

  /** Halves a physical partition, and answers once both halves take requests. */
  public Operation<ClusterStatus> split(Container container, String rangeId) {
    return new Operation<>(
        transport,
        Call.Kind.ADMIN_WRITE,
        container
            .request()
            .setAdmin(
                AdminRequest.newBuilder().setSplit(SplitRange.newBuilder().setRangeId(rangeId))),
        response -> response.getAdmin().getStatus());
  }

  /**
   * Moves a node's replicas to the others of its region, after which it can be stopped for good.
   */
  public Operation<ClusterStatus> drain(String node) {
    return change(AdminRequest.newBuilder().setDrain(Drain.newBuilder().setNode(node)));
  }

  /** Lets a drained node hold replicas again. */
  public Operation<ClusterStatus> undrain(String node) {
    return change(
        AdminRequest.newBuilder().setDrain(Drain.newBuilder().setNode(node).setUndo(true)));
  }

  /** What each partition holds and has lately cost, with its hottest and largest keys. */
  public Operation<List<PartitionUsage>> usage() {
    return new Operation<>(
        transport,
        Call.Kind.LOOKUP,
        Request.newBuilder().setAdmin(AdminRequest.newBuilder().setUsage(NOTHING)),
        response -> response.getAdmin().getUsageList());
  }

  /** The keys by fingerprint, and any node that has not confirmed the last change to them. */
  public Operation<KeyReport> keys() {
    return withKeys(Call.Kind.ADMIN_READ, AdminRequest.newBuilder().setListKeys(NOTHING));
  }

  /**
   * Puts a key, such as one from {@link io.orrery.proto.KeySignature#newKey}, in a slot. The key
   * that was there, and the tokens issued under it, stop working on every node but those that the
   * report names.
   */
  public Operation<KeyReport> setKey(KeySlot slot, String base64Key) {
    if (base64Key.isEmpty()) {
      throw new IllegalArgumentException("The key is empty");
    }
    return changeKey(SetKey.newBuilder().setSlot(slot).setSecret(base64Key));
  }

  /** Likewise, but leaves the slot empty. Fails with 409 for the last read-write key. */
  public Operation<KeyReport> revokeKey(KeySlot slot) {
    return changeKey(SetKey.newBuilder().setSlot(slot));
  }

  /** The latest control operations since a time, oldest first: up to 5,000. */
  public Operation<AuditReport> audit(Instant since, int limit) {
    ReadAudit.Builder read =
        ReadAudit.newBuilder().setSinceMillis(since.toEpochMilli()).setLimit(limit);
    return new Operation<>(
        transport,
        Call.Kind.ADMIN_READ,
        Request.newBuilder().setAdmin(AdminRequest.newBuilder().setReadAudit(read)),
        response -> response.getAdmin().getAudit());
  }

  /** Each node's slow and costly operations, its queries by shape, and what its process holds. */
  public Operation<List<NodeDiagnostics>> diagnostics() {
    return new Operation<>(
        transport,
        Call.Kind.LOOKUP,
        Request.newBuilder().setAdmin(AdminRequest.newBuilder().setDiagnostics(NOTHING)),
        response -> response.getAdmin().getDiagnosticsList());
  }

  /** The steps that {@code orrery backup} and {@code orrery restore} are made of. */
  public BackupCalls backups() {
    return new BackupCalls(transport);
  }

  /** Injects a simulated fault, and yields all that are then in force. */
  public Operation<List<Fault>> fault(Fault fault) {
    return new Operation<>(
        transport,
        Call.Kind.ADMIN_WRITE,
        Request.newBuilder().setAdmin(AdminRequest.newBuilder().setFault(fault)),
        response -> response.getAdmin().getFaultsList());
  }

  /** Removes every simulated fault. */
  public Operation<List<Fault>> heal() {
    return fault(Fault.newBuilder().setKind(Fault.Kind.HEAL).build());
  }

  /** Takes a digest of every replica of every partition. */
  public Operation<List<PartitionDigests>> verify() {
    return digests(Request.newBuilder());
  }

  /** Takes a digest of every replica of one container's partitions. */
  public Operation<List<PartitionDigests>> verify(Container container) {
    return digests(container.request());
  }

  private Operation<List<PartitionDigests>> digests(Request.Builder request) {
    return new Operation<>(
        transport,
        Call.Kind.ADMIN_READ,
        request.setAdmin(AdminRequest.newBuilder().setVerify(NOTHING)),
        response -> response.getAdmin().getDigestsList());
  }

  private Operation<KeyReport> changeKey(SetKey.Builder change) {
    return withKeys(Call.Kind.ADMIN_WRITE, AdminRequest.newBuilder().setSetKey(change));
  }

  private Operation<KeyReport> withKeys(Call.Kind kind, AdminRequest.Builder request) {
    return new Operation<>(
        transport,
        kind,
        Request.newBuilder().setAdmin(request),
        response -> response.getAdmin().getKeys());
  }

  private Operation<ClusterStatus> change(AdminRequest.Builder request) {
    return withStatus(Call.Kind.ADMIN_WRITE, request);
  }

  private Operation<ClusterStatus> withStatus(Call.Kind kind, AdminRequest.Builder request) {
    return new Operation<>(
        transport,
        kind,
        Request.newBuilder().setAdmin(request),
        response -> response.getAdmin().getStatus());
  }
}
