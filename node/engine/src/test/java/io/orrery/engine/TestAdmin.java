package io.orrery.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.orrery.proto.api.AdminRequest;
import io.orrery.proto.api.AdminResponse;
import io.orrery.proto.api.ClusterStatus;
import io.orrery.proto.api.Configure;
import io.orrery.proto.api.Failover;
import io.orrery.proto.api.Fault;
import io.orrery.proto.api.Membership;
import io.orrery.proto.api.Nothing;
import io.orrery.proto.api.PartitionDigests;
import io.orrery.proto.api.RegionStatus;
import io.orrery.proto.api.ReplicaDigest;
import io.orrery.proto.api.ReplicaSetStatus;
import io.orrery.proto.api.Request;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicLong;

/** An operator's requests, each of which must succeed. */
record TestAdmin(TestClient client) {
  static final Duration PATIENCE = Duration.ofSeconds(60);

  static void eventually(org.awaitility.core.ThrowingRunnable assertion) {
    await()
        .atMost(PATIENCE)
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(50))
        .pollInSameThread()
        .untilAsserted(assertion);
  }

  AdminResponse must(AdminRequest.Builder request) {
    return client.must(Request.newBuilder().setAdmin(request)).getAdmin();
  }

  ClusterStatus status() {
    return must(AdminRequest.newBuilder().setStatus(Nothing.getDefaultInstance())).getStatus();
  }

  RegionStatus region(String name) {
    return status().getRegionsList().stream()
        .filter(region -> region.getName().equals(name))
        .findFirst()
        .orElseThrow();
  }

  /** The first partition's replica set in a region, once it has a leader. */
  ReplicaSetStatus set(String region) {
    Callable<ReplicaSetStatus> set =
        () ->
            status().getPartitions(0).getRegionsList().stream()
                .filter(each -> each.getRegion().equals(region))
                .findFirst()
                .orElseThrow();
    return await()
        .atMost(PATIENCE)
        .pollDelay(Duration.ZERO)
        .until(set, found -> !found.getLeader().isEmpty());
  }

  void awaitMembership(String region, Membership membership) {
    eventually(() -> assertThat(region(region).getMembership()).isEqualTo(membership));
  }

  void failover(String region, boolean force) {
    must(
        AdminRequest.newBuilder()
            .setFailover(Failover.newBuilder().setRegion(region).setForce(force)));
  }

  void configure(Configure.Builder change) {
    must(AdminRequest.newBuilder().setConfigure(change));
  }

  void isolate(String place) {
    fault(Fault.newBuilder().setKind(Fault.Kind.ISOLATE).setA(place));
  }

  void cut(String a, String b) {
    fault(Fault.newBuilder().setKind(Fault.Kind.CUT).setA(a).setB(b));
  }

  void delay(String a, String b, int millis) {
    fault(Fault.newBuilder().setKind(Fault.Kind.DELAY).setA(a).setB(b).setRoundTripMillis(millis));
  }

  void heal() {
    fault(Fault.newBuilder().setKind(Fault.Kind.HEAL));
  }

  void fault(Fault.Builder fault) {
    must(AdminRequest.newBuilder().setFault(fault));
  }

  List<PartitionDigests> verify() {
    return must(AdminRequest.newBuilder().setVerify(Nothing.getDefaultInstance())).getDigestsList();
  }

  /** Waits until every partition has this many replicas, all alike. Returns the number of items. */
  long awaitIdentical(int replicas) {
    AtomicLong items = new AtomicLong();
    eventually(
        () -> {
          items.set(0);
          for (PartitionDigests partition : verify()) {
            ReplicaDigest first = partition.getReplicas(0);
            assertThat(partition.getReplicasList())
                .hasSize(replicas)
                .allSatisfy(
                    replica ->
                        assertThat(replica.getDigest())
                            .as(replica.toString())
                            .isNotEmpty()
                            .isEqualTo(first.getDigest()));
            items.addAndGet(first.getItems());
          }
        });
    return items.get();
  }
}
