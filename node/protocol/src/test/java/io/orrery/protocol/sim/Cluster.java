package io.orrery.protocol.sim;

import static io.orrery.protocol.sim.Scheduler.MILLI;

import io.orrery.proto.catalog.Partition;
import io.orrery.proto.catalog.Topology;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Everything in one run: the nodes, their Raft groups, the control plane and the checkers. */
final class Cluster {
  private static final int NODES_PER_REGION = 3;

  final Scheduler scheduler;
  final Setup setup;
  final Coverage coverage;
  final Network network;
  final Appointments appointments;
  final Promises promises = new Promises(this);
  final ControlPlane control;

  /** The chance that a leader trims its change log at a tick. */
  double trimRate;

  /** The chance that a Raft round or an apply is slow. */
  double slowDiskRate;

  private final List<CommitTree> trees = new ArrayList<>();
  private final List<Place> dataPlaces = new ArrayList<>();
  private final Map<Place, List<Node>> nodes = new EnumMap<>(Place.class);
  private final Map<Place, List<RaftGroup>> groups = new EnumMap<>(Place.class);
  private final Map<Integer, Long> splitIds = new TreeMap<>();
  private long lastId;

  Cluster(Scheduler scheduler, Setup setup, Coverage coverage) {
    this.scheduler = scheduler;
    this.setup = setup;
    this.coverage = coverage;
    network = new Network(scheduler, setup.roundTripMillis() * MILLI);
    control = new ControlPlane(this, setup.founding());
    appointments = new Appointments(topology(), coverage);
    for (int i = 0; i < setup.partitions(); i++) {
      trees.add(new CommitTree(this));
    }
    setup.voters().forEach(this::startNodes);
    setup.regions().forEach(this::startEmptyGroups);
    control.start();
  }

  /** The latest that the control plane has committed. */
  Topology topology() {
    return control.committed();
  }

  Place writeRegion() {
    return Place.of(topology().getWriteRegion());
  }

  List<Place> regions() {
    return topology().getRegionsList().stream().map(region -> Place.of(region.getName())).toList();
  }

  /** The places that are or have been regions. */
  List<Place> dataPlaces() {
    return dataPlaces;
  }

  List<Node> nodes(Place place) {
    return nodes.get(place);
  }

  List<Node> allNodes() {
    return nodes.values().stream().flatMap(List::stream).toList();
  }

  CommitTree tree(int partition) {
    return trees.get(partition);
  }

  RaftGroup group(Place place, int partition) {
    return groups.get(place).get(partition);
  }

  List<RaftGroup> groups(Place place) {
    return groups.getOrDefault(place, List.of());
  }

  long nextId() {
    return ++lastId;
  }

  /** The catalog's record of the partitions. */
  List<Partition> partitions() {
    List<Partition> partitions = new ArrayList<>();
    for (int i = 0; i < trees.size(); i++) {
      Partition.Builder partition = Partition.newBuilder().setId(idOf(i));
      for (Place place : regions()) {
        partition.addSets(group(place, i).set);
      }
      partitions.add(partition.build());
    }
    return partitions;
  }

  /** Clients reach every region whatever is cut, and may pick a leader that has been deposed. */
  void call(Place place, int partition, long delay, Consumer<Leader> request) {
    List<Leader> leaders =
        nodes(place).stream()
            .flatMap(node -> node.leaders.stream())
            .filter(leader -> leader.group.partition == partition)
            .toList();
    if (!leaders.isEmpty()) {
      Leader leader = scheduler.pick(leaders);
      leader.after(delay, () -> request.accept(leader));
    }
  }

  /** Replaces whatever a region held. Its nodes learn of the new groups along with the topology. */
  void startEmptyGroups(Place place) {
    if (!dataPlaces.contains(place)) {
      dataPlaces.add(place);
    }
    if (!nodes.containsKey(place)) {
      startNodes(place);
    }
    groups(place).forEach(RaftGroup::dissolve);
    nodes(place).forEach(node -> node.learn(topology()));
    groups.put(
        place,
        IntStream.range(0, trees.size())
            .mapToObj(
                partition ->
                    new RaftGroup(this, place, partition, nextId(), tree(partition).emptyStore()))
            .collect(Collectors.toCollection(ArrayList::new)));
  }

  long idOf(int partition) {
    return splitIds.getOrDefault(partition, (long) partition);
  }

  /** Starts new groups from the sealed ones, as the control plane commits the split. */
  void split(long id) {
    int partition =
        IntStream.range(0, trees.size()).filter(each -> idOf(each) == id).findFirst().orElseThrow();
    splitIds.put(partition, trees.size() + nextId());
    coverage.hit(Coverage.Path.SPLIT);
    for (Place place : regions()) {
      RaftGroup parent = group(place, partition);
      Invariant.HALVES_START_FROM_THE_WHOLE_LOG.require(
          parent.store().head() == tree(partition).newest(),
          () -> place + " forked at " + parent.store().head());
      parent.retire(topology().getVersion());
      groups(place).set(partition, new RaftGroup(this, place, partition, nextId(), parent.store()));
    }
  }

  void crash(Node node) {
    node.crash();
    groups(node.place).forEach(group -> group.onCrash(node));
    control.onCrash(node);
  }

  void restart(Node node) {
    if (!node.up()) {
      node.restart();
      control.sendHeartbeats(node);
    }
  }

  private void startNodes(Place place) {
    nodes.put(
        place,
        IntStream.rangeClosed(1, place == Place.WITNESS ? 1 : NODES_PER_REGION)
            .mapToObj(number -> new Node(scheduler, place, number, topology()))
            .toList());
    for (Node node : nodes(place)) {
      scheduler.after(scheduler.millis(1, 200), () -> control.sendHeartbeats(node));
    }
  }
}
