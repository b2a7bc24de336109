package io.orrery.chaos.nemesis;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.orrery.chaos.cluster.Cluster;
import io.orrery.chaos.cluster.Health;
import io.orrery.chaos.cluster.Operator;
import io.orrery.chaos.cluster.Patience;
import io.orrery.chaos.cluster.Topology;
import io.orrery.chaos.history.Op;
import io.orrery.chaos.history.Outcome;
import io.orrery.chaos.history.Recorder;
import io.orrery.client.OrreryException;
import io.orrery.proto.api.Fault;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;

/** One fault, from its injection to its repair, and the means that a nemesis has for it. */
public final class Strike {
  /** Undoes a fault. */
  public interface Repair {
    void run() throws IOException, InterruptedException;
  }

  /** Describes the fault's effect, once it shows. */
  public interface Evidence {
    Optional<String> find() throws InterruptedException;
  }

  /**
   * How to strike.
   *
   * @param target a node or a region, or empty to choose one at random
   */
  public record Order(Nemesis nemesis, String target, Duration length) {}

  private static final Duration EVIDENCE_LIMIT = Duration.ofSeconds(8);
  private static final Duration REPAIR_LIMIT = Duration.ofSeconds(30);

  private final Order order;
  private final Cluster cluster;
  private final Operator operator;
  private final Random random;
  private final Health before;
  private final List<Repair> repairs = new ArrayList<>();
  private final List<Fault> links = new ArrayList<>();
  private final List<String> deeds = new ArrayList<>();
  private Optional<String> effect = Optional.empty();

  /** Takes the cluster's status as it was last seen. */
  public Strike(Order order, Cluster cluster, Operator operator, Health before, Random random) {
    this.order = order;
    this.cluster = cluster;
    this.operator = operator;
    this.before = before;
    this.random = random;
  }

  /** Strikes and repairs. The operation returned is OK if the fault was seen to take effect. */
  public Op play(Recorder recorder) throws IOException, InterruptedException {
    long start = recorder.now();
    String problem = "none was seen";
    try {
      order.nemesis().action().strike(this);
    } catch (OrreryException e) {
      effect = Optional.empty();
      problem = "the cluster refused: " + e.getMessage();
    }
    repair();
    return new Op(
        Op.NEMESIS,
        order.nemesis().name(),
        "",
        "",
        String.join("; ", deeds),
        effect.isPresent() ? Outcome.OK : Outcome.UNKNOWN,
        null,
        start,
        recorder.now(),
        "",
        effect.orElse(problem));
  }

  private void repair() throws IOException, InterruptedException {
    if (!links.isEmpty()) {
      // If this never works, the wait for recovery says so.
      Patience.await(
          REPAIR_LIMIT,
          () -> {
            operator.lift(links);
            links.clear();
            return Optional.empty();
          });
    }
    for (Repair repair : repairs) {
      repair.run();
    }
  }

  public Cluster cluster() {
    return cluster;
  }

  public Topology topology() {
    return cluster.topology();
  }

  public Operator operator() {
    return operator;
  }

  public Random random() {
    return random;
  }

  public Health before() {
    return before;
  }

  public Duration length() {
    return order.length();
  }

  /** Whether a scenario named the target, and so wants the plain form of the fault. */
  public boolean aimed() {
    return !order.target().isEmpty();
  }

  public String writeRegion() {
    return before.status().getWriteRegion();
  }

  /** The write region half of the time. */
  public String region() {
    return aimed() || random.nextBoolean() ? targetRegion(writeRegion()) : readRegion();
  }

  public String readRegion() {
    return targetRegion(otherRegion(writeRegion()));
  }

  public String otherRegion(String region) {
    return pick(topology().regionNames().stream().filter(name -> !name.equals(region)).toList());
  }

  /** Mostly a partition's leader, and mostly in the write region. */
  public String node(int minRegionSize) {
    if (topology().nodes().contains(order.target())) {
      return order.target();
    }
    List<Topology.Region> regions =
        topology().regions().stream()
            .filter(
                one -> aimed() ? one.name().equals(order.target()) : one.size() >= minRegionSize)
            .toList();
    boolean preferWriter = random.nextInt(3) > 0;
    Topology.Region region =
        regions.stream()
            .filter(one -> preferWriter && one.name().equals(writeRegion()))
            .findFirst()
            .orElse(pick(regions));
    List<String> leaders = before.leaders(region.name());
    return pick(
        leaders.isEmpty() || (!aimed() && random.nextInt(5) == 0) ? region.nodes() : leaders);
  }

  public <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  /** Adds to the account of what the nemesis did. */
  public void did(String deed) {
    deeds.add(deed);
  }

  public void afterwards(Repair repair) {
    repairs.add(repair);
  }

  /** Injects a link fault, which is lifted afterwards. */
  public void link(Fault.Builder fault) {
    links.add(fault.build());
    operator.inject(fault.build());
  }

  /** Lifts a link fault before the others. */
  public void unlink(Fault.Builder fault) {
    operator.lift(List.of(fault.build()));
    links.remove(fault.build());
  }

  /** Keeps the fault for its length, and longer if its effect has yet to show. */
  public void hold(Evidence evidence) throws InterruptedException {
    hold(length(), evidence);
  }

  public void hold(Duration time, Evidence evidence) throws InterruptedException {
    long end = System.nanoTime() + time.toNanos();
    effect = Optional.empty();
    Patience.await(
        time.plus(EVIDENCE_LIMIT),
        () -> {
          effect = evidence.find();
          return effect.isPresent() ? Optional.empty() : Optional.of("no effect yet");
        });
    NANOSECONDS.sleep(end - System.nanoTime());
  }

  private String targetRegion(String otherwise) {
    if (!aimed()) {
      return otherwise;
    }
    return topology().regionNames().contains(order.target())
        ? order.target()
        : topology().regionOf(order.target()).name();
  }
}
