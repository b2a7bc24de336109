package io.orrery.control;

import static java.util.Objects.requireNonNull;

import io.orrery.model.OrreryException;
import io.orrery.model.ResourceIds;
import io.orrery.model.Users;
import io.orrery.proto.api.RequestId;
import io.orrery.proto.api.Target;
import io.orrery.proto.catalog.CatalogChange;
import io.orrery.proto.catalog.Container;
import io.orrery.proto.catalog.Database;
import io.orrery.proto.catalog.NodeInfo;
import io.orrery.proto.catalog.NodeRole;
import io.orrery.proto.catalog.Partition;
import io.orrery.proto.catalog.Permission;
import io.orrery.proto.catalog.ReplicaSet;
import io.orrery.proto.catalog.StoredKeys;
import io.orrery.proto.catalog.Topology;
import io.orrery.proto.catalog.User;
import io.orrery.protocol.ReplicaSets;
import io.orrery.protocol.Topologies;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One version of everything that the control plane knows. It is immutable. */
public final class Catalog {
  /** Before the cluster has been founded. */
  public static final Catalog EMPTY = new Catalog(CatalogChange.getDefaultInstance());

  private static final int REMEMBERED_REQUESTS = 1024;

  private record Name(int database, String id) {}

  private final CatalogChange whole;
  private final Map<String, NodeInfo> nodes;
  private final Map<Integer, Database> databases;
  private final Map<Integer, Container> containers;
  private final Map<String, Database> databasesById;
  private final Map<Name, Container> containersByName;
  private final Map<Integer, User> users;
  private final List<Partition> partitions;
  private final Map<Long, Container> owners = new HashMap<>();

  private Catalog(CatalogChange whole) {
    this.whole = whole;
    nodes = index(whole.getNodesList(), NodeInfo::getName);
    databases = index(whole.getDatabasesList(), Database::getNumber);
    containers = index(whole.getContainersList(), Container::getNumber);
    users = index(whole.getUsersList(), User::getNumber);
    databasesById = index(whole.getDatabasesList(), Database::getId);
    containersByName = index(whole.getContainersList(), c -> new Name(c.getDatabase(), c.getId()));
    partitions = containers.values().stream().flatMap(c -> c.getPartitionsList().stream()).toList();
    containers
        .values()
        .forEach(c -> c.getPartitionsList().forEach(partition -> owners.put(partition.getId(), c)));
  }

  /** The catalog after a change, or this one if the change is old or does not follow it. */
  public Catalog apply(CatalogChange change) {
    if (change.getWhole()) {
      return change.getVersion() > version() ? new Catalog(change) : this;
    }
    if (version() == 0 || change.getVersion() != version() + 1) {
      return this;
    }
    List<RequestId> requests = new ArrayList<>(whole.getRequestsList());
    requests.addAll(change.getRequestsList());
    return new Catalog(
        CatalogChange.newBuilder()
            .setWhole(true)
            .setVersion(change.getVersion())
            .setAccountId(accountId())
            .setNextId(Math.max(nextId(), change.getNextId()))
            .setTopology(change.hasTopology() ? change.getTopology() : topology())
            .setControl(change.hasControl() ? change.getControl() : control())
            .setKeys(change.hasKeys() ? change.getKeys() : keys())
            .addAllUsers(
                Users.surviving(
                    merge(
                        users,
                        change.getUsersList(),
                        User::getNumber,
                        change.getDroppedUsersList()),
                    change))
            .addAllNodes(
                merge(
                    nodes, change.getNodesList(), NodeInfo::getName, change.getDroppedNodesList()))
            .addAllDatabases(
                merge(
                    databases,
                    change.getDatabasesList(),
                    Database::getNumber,
                    change.getDroppedDatabasesList()))
            .addAllContainers(
                merge(
                    containers,
                    change.getContainersList(),
                    Container::getNumber,
                    change.getDroppedContainersList()))
            .addAllRequests(
                requests.subList(
                    Math.max(0, requests.size() - REMEMBERED_REQUESTS), requests.size()))
            .build());
  }

  public CatalogChange whole() {
    return whole;
  }

  public long version() {
    return whole.getVersion();
  }

  public String accountId() {
    return whole.getAccountId();
  }

  public Topology topology() {
    return whole.getTopology();
  }

  public StoredKeys keys() {
    return whole.getKeys();
  }

  public @Nullable User user(int number) {
    return users.get(number);
  }

  /** Returns the target's user. {@code parent} is as for {@link #requireDatabase}. */
  public User requireUser(Target target, boolean parent) {
    return Users.find(usersOf(requireDatabase(target, true)), target.getUser(), target.getByRid())
        .orElseThrow(() -> Users.missing(target.getUser(), parent));
  }

  public Container containerOf(Permission permission) {
    return requireNonNull(containers.get(permission.getContainer()));
  }

  /** In order of creation. */
  public List<User> usersOf(Database database) {
    return users.values().stream().filter(u -> u.getDatabase() == database.getNumber()).toList();
  }

  public Collection<NodeInfo> nodes() {
    return nodes.values();
  }

  public Optional<NodeInfo> node(String name) {
    return Optional.ofNullable(nodes.get(name));
  }

  /** In order of creation, as are the containers. */
  public List<Database> databases() {
    return whole.getDatabasesList();
  }

  public List<Container> containers() {
    return whole.getContainersList();
  }

  public List<Container> containersOf(Database database) {
    return containers().stream().filter(c -> c.getDatabase() == database.getNumber()).toList();
  }

  public Database databaseOf(Container container) {
    return requireNonNull(databases.get(container.getDatabase()));
  }

  /** Whether the region is in the account, or any of its nodes still has a vote or a replica. */
  public boolean involves(String region) {
    return Topologies.region(topology(), region).isPresent()
        || partitions.stream().anyMatch(partition -> ReplicaSets.in(partition, region).isPresent())
        || ReplicaSets.all(control()).stream()
            .flatMap(voter -> node(voter.getNode()).stream())
            .anyMatch(node -> node.getRegion().equals(region));
  }

  public List<Partition> partitions() {
    return partitions;
  }

  public boolean hasPartition(long id) {
    return owners.containsKey(id);
  }

  public boolean usesNode(String node) {
    return replicasOn(node) > 0
        || ReplicaSets.all(control()).stream().anyMatch(voter -> voter.getNode().equals(node));
  }

  Container ownerOf(Partition partition) {
    return requireNonNull(owners.get(partition.getId()));
  }

  /** How many replicas of partitions a node has, the retiring ones included. */
  public int replicasOn(String node) {
    return (int)
        partitions.stream()
            .flatMap(partition -> partition.getSetsList().stream())
            .flatMap(set -> ReplicaSets.all(set).stream())
            .filter(replica -> replica.getNode().equals(node))
            .count();
  }

  public @Nullable Database database(Target target) {
    return target.getByRid()
        ? databases.get(ResourceIds.databaseNumber(target.getDatabase()))
        : databasesById.get(target.getDatabase());
  }

  public @Nullable Container container(Target target) {
    Database database = database(target);
    if (database == null) {
      return null;
    }
    Container container =
        target.getByRid()
            ? containers.get(ResourceIds.containerNumber(target.getContainer()))
            : container(database, target.getContainer());
    return container != null && container.getDatabase() == database.getNumber() ? container : null;
  }

  /**
   * Returns the target's database.
   *
   * @param parent whether the request is for something inside it, which makes a 404 a 404/1003
   */
  public Database requireDatabase(Target target, boolean parent) {
    Database database = database(target);
    if (database == null) {
      throw missing("database", target.getDatabase(), parent);
    }
    return database;
  }

  /** Likewise its container. */
  public Container requireContainer(Target target, boolean parent) {
    requireDatabase(target, true);
    Container container = container(target);
    if (container == null) {
      throw missing("container", target.getContainer(), parent);
    }
    return container;
  }

  @Nullable Container container(Database database, String id) {
    return containersByName.get(new Name(database.getNumber(), id));
  }

  @Nullable Database database(String id) {
    return databasesById.get(id);
  }

  long nextId() {
    return whole.getNextId();
  }

  ReplicaSet control() {
    return whole.getControl();
  }

  public List<NodeInfo> dataNodes(String region) {
    return nodes().stream()
        .filter(node -> node.getRole() == NodeRole.DATA && node.getRegion().equals(region))
        .toList();
  }

  boolean hasApplied(RequestId request) {
    return whole.getRequestsList().contains(request);
  }

  private static OrreryException missing(String kind, String id, boolean parent) {
    return new OrreryException(404, parent ? 1003 : 0, "There is no %s '%s'.".formatted(kind, id));
  }

  private static <K, V> Map<K, V> index(List<V> values, Function<V, K> key) {
    Map<K, V> index = new LinkedHashMap<>();
    values.forEach(value -> index.put(key.apply(value), value));
    return index;
  }

  private static <K, V> Collection<V> merge(
      Map<K, V> current, List<V> put, Function<V, K> key, List<K> dropped) {
    Map<K, V> merged = new LinkedHashMap<>(current);
    merged.putAll(index(put, key));
    dropped.forEach(merged::remove);
    return merged.values();
  }
}
