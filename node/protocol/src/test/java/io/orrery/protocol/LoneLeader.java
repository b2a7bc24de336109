package io.orrery.protocol;

import io.orrery.proto.api.ConsistencyLevel;
import io.orrery.proto.api.Policy;
import io.orrery.proto.catalog.Topology;
import io.orrery.proto.log.Commit;
import io.orrery.proto.log.Mutation;
import io.orrery.proto.log.ReplicaState;
import io.orrery.proto.log.Step;
import io.orrery.proto.log.StoredRecord;
import io.orrery.proto.peer.Ack;
import io.orrery.proto.peer.Append;
import io.orrery.proto.peer.LinkReport;
import io.orrery.proto.peer.RegionMessage;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** One region's leader, confirmed and leased, with the test playing the other regions. */
final class LoneLeader implements Effects, Ledger {
  private record Sent(String region, RegionMessage message) {}

  static final Duration CONFIRMED_FOR = Duration.ofMinutes(1);

  final PartitionProtocol protocol;

  private final List<Sent> sent = new ArrayList<>();
  private final List<Commit> commits = new ArrayList<>();
  private List<Step> proposed = List.of();
  private long now = Duration.ofHours(1).toNanos();

  /** Starts with these commits applied, and nothing yet proposed. */
  LoneLeader(String region, Topology topology, List<Commit> log) {
    commits.addAll(log);
    protocol =
        new PartitionProtocol(
            new Seat(1, region, 1, 1, 7, () -> now, this),
            stateOf(log),
            this,
            new Authority(topology, Long.MAX_VALUE));
    protocol.onConfirmed(now + CONFIRMED_FOR.toNanos());
  }

  static Policy policy(ConsistencyLevel level) {
    return Policy.newBuilder().setLevel(level).build();
  }

  static Policy bounded(int ops, int seconds) {
    return policy(ConsistencyLevel.BOUNDED_STALENESS).toBuilder()
        .setMaxStalenessOps(ops)
        .setMaxStalenessSeconds(seconds)
        .build();
  }

  static Topology westAndEast(Policy policy) {
    return Topologies.founding(List.of("west", "east"), policy, 1_500);
  }

  static Commit.Builder write() {
    return Commit.newBuilder().addMutations(Mutation.getDefaultInstance());
  }

  /** A log of the first epoch: a rule, then writes up to an LSN. */
  static List<Commit> log(Topology rule, int lastLsn) {
    List<Commit> log = new ArrayList<>();
    for (int lsn = 1; lsn <= lastLsn; lsn++) {
      Commit.Builder commit = lsn == 1 ? Commit.newBuilder().setRule(rule) : write();
      log.add(commit.setEpoch(1).setLsn(lsn).setPreviousLsn(lsn - 1).setCount(lsn - 1).build());
    }
    return log;
  }

  static ReplicaState stateOf(List<Commit> log) {
    ReplicaState state = ReplicaState.getDefaultInstance();
    for (Commit commit : log) {
      state =
          Steps.next(
              state, Step.newBuilder().setSenderEpoch(commit.getEpoch()).setCommit(commit).build());
    }
    return state;
  }

  /** Applies entries until no more are proposed. */
  LoneLeader settle() {
    protocol.advance();
    while (!proposed.isEmpty()) {
      proposed.stream().filter(Step::hasCommit).forEach(step -> commits.add(step.getCommit()));
      proposed = List.of();
      protocol.onApplied();
      protocol.advance();
    }
    return this;
  }

  void pass(Duration time) {
    now += time.toNanos();
    settle();
  }

  long now() {
    return now;
  }

  void learn(Topology topology) {
    protocol.onAuthority(new Authority(topology, Long.MAX_VALUE));
    settle();
  }

  RegionMessage lastSentTo(String region) {
    return sent.stream()
        .filter(each -> each.region().equals(region))
        .reduce((earlier, later) -> later)
        .orElseThrow()
        .message();
  }

  /** Answers the last message sent to a region. */
  void answer(String region, RegionMessage.Builder body) {
    RegionMessage request = lastSentTo(region);
    protocol.onMessage(
        region, body.setStream(request.getStream()).setSentAt(request.getSentAt()).build());
    settle();
  }

  void answerWithState(String region, ReplicaState state) {
    answer(region, RegionMessage.newBuilder().setState(state));
  }

  void acknowledgeAll(String region) {
    ReplicaState applied = protocol.applied();
    Ack.Builder ack = Ack.newBuilder().setLsn(applied.getLsn()).setCount(applied.getCount());
    answer(region, RegionMessage.newBuilder().setAck(ack));
  }

  void receiveGlobalLsn(String region, long lsn) {
    Append.Builder append =
        Append.newBuilder().setPreviousLsn(protocol.tail().getLsn()).setGlobalLsn(lsn);
    protocol.onMessage(region, RegionMessage.newBuilder().setEpoch(1).setAppend(append).build());
    settle();
  }

  LinkReport link(String region) {
    return protocol.report().getLinksList().stream()
        .filter(link -> link.getRegion().equals(region))
        .findFirst()
        .orElseThrow();
  }

  @Override
  public void propose(List<Step> steps) {
    proposed = steps;
  }

  @Override
  public void confirmLeadership() {}

  @Override
  public void send(String region, RegionMessage message) {
    sent.add(new Sent(region, message));
  }

  @Override
  public void broadcast(String region, RegionMessage message) {
    send(region, message);
  }

  @Override
  public List<Commit> firstCommitsAfter(long lsn, int maxBytes) {
    return commits.stream().filter(commit -> commit.getLsn() > lsn).toList();
  }

  @Override
  public List<Commit> lastCommitsAfter(long lsn, int maxBytes) {
    return firstCommitsAfter(lsn, maxBytes);
  }

  @Override
  public Copy openCopy() {
    return new EmptyCopy(protocol.applied());
  }

  private record EmptyCopy(ReplicaState state) implements Copy {
    @Override
    public List<StoredRecord> next(int maxBytes) {
      return List.of();
    }

    @Override
    public void close() {}
  }

  @Override
  public List<Commit> tentativeAfter(long sequence, int maxBytes) {
    return List.of();
  }
}
