package io.orrery.control;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.orrery.proto.api.Nothing;
import io.orrery.proto.catalog.CatalogChange;
import io.orrery.proto.catalog.NodeInfo;
import io.orrery.proto.catalog.NodeRole;
import io.orrery.proto.peer.Frame;
import io.orrery.proto.peer.Greeting;
import io.orrery.proto.peer.Heartbeat;
import io.orrery.replication.Mailbox;
import io.orrery.replication.Monotonic;
import io.orrery.replication.NodeResources;
import io.orrery.replication.Tuning;
import io.orrery.replication.WallClock;
import io.orrery.replication.net.PeerNetwork;
import io.orrery.replication.net.PeerTls;
import io.orrery.replication.net.SimulatedLinks;
import io.orrery.replication.partition.Evaluator;
import io.orrery.replication.partition.PartitionContext;
import io.orrery.replication.partition.PartitionReplica;
import io.orrery.replication.raft.RaftHost;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A node's part in the control plane: it finds the cluster, follows the catalog, keeps the node's
 * replicas open and reports on them.
 */
public final class ControlAgent implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(ControlAgent.class);
  private static final long TICK_MILLIS = 50;
  private static final long CHORE_NANOS = TimeUnit.MILLISECONDS.toNanos(250);
  private static final long GREETING_NANOS = TimeUnit.SECONDS.toNanos(5);

  /**
   * What the agent is started with.
   *
   * @param self the node, without its incarnation, which comes from the folder
   */
  public record Setup(
      NodeInfo self,
      Path folder,
      Founding founding,
      PeerTls tls,
      SimulatedLinks links,
      Tuning tuning) {}

  private final Setup setup;
  private final NodeResources resources;
  private final PeerNetwork network;
  private final RaftHost raft;
  private final WallClock clock;
  private final DiskWatch disk;
  private final CatalogCache cache;
  private final ReplicaKeeper keeper;
  private final ControlLink link;
  private final Mailbox chores;
  private final LongAdder lostSessions = new LongAdder();
  private final CompletableFuture<Void> ready = new CompletableFuture<>();
  private final AtomicBoolean greeting = new AtomicBoolean();
  private volatile boolean greeted;
  private volatile boolean running;
  private volatile long savedVersion;
  private @Nullable ScheduledFuture<?> ticks;
  private long choresAt;
  private boolean complained;

  public ControlAgent(Setup setup, NodeResources resources, Evaluator evaluator)
      throws IOException {
    this.setup = setup;
    this.resources = resources;
    NodeFolder folder = new NodeFolder(setup.folder(), setup.self().getName());
    NodeInfo self = setup.self().toBuilder().setIncarnation(folder.incarnation()).build();
    network = new PeerNetwork(self, setup.tls(), setup.links(), resources);
    raft = new RaftHost(network, resources);
    disk = new DiskWatch(raft, setup.folder(), setup.tuning().minFreeBytes());
    clock = new WallClock(setup.links().faultsAllowed());
    chores =
        new Mailbox(
            resources.workers(),
            this::doChores,
            e -> LOG.error("{} failed at upkeep", self.getName(), e));
    cache = new CatalogCache(folder.catalog(), this::onCatalogChange);
    link = new ControlLink(network, cache, resources.timer(), this::news, this::controlLeaderHint);
    keeper =
        new ReplicaKeeper(
            folder,
            new ControlContext(raft, clock, setup.tuning(), Monotonic.now(), cache::catalog),
            new PartitionContext(
                raft,
                evaluator,
                cache::authority,
                id -> cache.catalog().hasPartition(id),
                clock,
                setup.tuning(),
                link::hurry));
    setup.founding().seeds().forEach(network::introduce);
    registerHandlers();
  }

  /** Call it once the engine has registered its own handlers with the network. */
  public void start(InetSocketAddress bind) throws IOException {
    network.listen(bind);
    running = true;
    onCatalogChange();
    ticks =
        resources.timer().scheduleWithFixedDelay(this::tick, 0, TICK_MILLIS, TimeUnit.MILLISECONDS);
  }

  /** Completes once the node is registered, holds a lease, and its replicas know their leaders. */
  public CompletableFuture<Void> ready() {
    return ready;
  }

  public PeerNetwork network() {
    return network;
  }

  public CatalogCache cache() {
    return cache;
  }

  public ControlLink link() {
    return link;
  }

  /** The version of the catalog that the node has written to its disk since it started. */
  public long savedVersion() {
    return savedVersion;
  }

  public WallClock clock() {
    return clock;
  }

  public @Nullable PartitionReplica replica(long partition) {
    return keeper.partitions().get(partition);
  }

  /** It reads the disk. */
  public Census census() {
    return keeper.census();
  }

  public void countLostSession() {
    lostSessions.increment();
  }

  @Override
  public void close() {
    running = false;
    if (ticks != null) {
      ticks.cancel(false);
    }
    // Closing the connections first lets the other replicas elect new leaders at once.
    network.close();
    CompletableFuture.runAsync(keeper::close, chores).join();
  }

  private void registerHandlers() {
    network.onCall(Frame.BodyCase.HELLO, (from, frame) -> completedFuture(greeting(true)));
    network.onCall(
        Frame.BodyCase.FAULTS,
        (from, frame) -> {
          setup.links().adopt(frame.getFaults());
          return completedFuture(greeting(false));
        });
    network.onCall(
        Frame.BodyCase.CATALOG_CHANGE,
        (from, frame) -> {
          cache.accept(List.of(frame.getCatalogChange()), 0);
          if (cache.catalog().version() < frame.getCatalogChange().getVersion()) {
            link.hurry();
          }
          return completedFuture(Frame.newBuilder());
        });
    network.onCall(
        Frame.BodyCase.HEARTBEAT,
        (from, frame) ->
            asVoter(
                v ->
                    v.onHeartbeat(frame.getHeartbeat())
                        .thenApply(Frame.newBuilder()::setHeartbeatReply)));
    network.onCall(
        Frame.BodyCase.CONTROL_CALL,
        (from, frame) ->
            asVoter(
                v ->
                    v.onCall(frame.getControlCall())
                        .thenApply(Frame.newBuilder()::setControlReply)));
    network.onMessage(
        Frame.BodyCase.REGION_MESSAGE,
        (from, frame) -> {
          PartitionReplica replica = replica(frame.getRegionMessage().getPartition());
          if (replica != null) {
            replica.onMessage(from, frame.getRegionMessage());
          }
        });
  }

  private CompletableFuture<Frame.Builder> asVoter(
      Function<ControlReplica, CompletableFuture<Frame.Builder>> action) {
    ControlReplica voter = keeper.voter();
    return voter == null ? completedFuture(Frame.newBuilder()) : action.apply(voter);
  }

  private Frame.Builder greeting(boolean withCatalog) {
    Greeting.Builder answer =
        Greeting.newBuilder().setNode(network.self()).setFaults(setup.links().table());
    if (withCatalog && cache.catalog().version() != 0) {
      answer.setCatalog(cache.catalog().whole());
    }
    return Frame.newBuilder().setGreeting(answer);
  }

  private void onCatalogChange() {
    cache.catalog().nodes().forEach(network::introduce);
    chores.poke();
  }

  private void tick() {
    try {
      network.tick();
      link.tick();
      keeper.tick();
      if (cache.catalog().version() == 0 || (!greeted && setup.links().faultsAllowed())) {
        greetSeeds();
      }
      long now = Monotonic.now();
      if (now - choresAt >= CHORE_NANOS || keeper.anyFailed()) {
        choresAt = now;
        chores.poke();
      }
      if (!ready.isDone() && isReady(now)) {
        ready.completeAsync(() -> null, resources.workers());
      }
    } catch (RuntimeException e) {
      // The timer would otherwise never run this again.
      LOG.error("{} failed in its periodic work", network.self().getName(), e);
    }
  }

  /** Also how a node that has restarted learns of the faults in force. */
  private void greetSeeds() {
    if (!greeting.compareAndSet(false, true)) {
      return;
    }
    List<CompletableFuture<Optional<Greeting>>> answers =
        setup.founding().seeds().stream().map(seed -> greet(seed.getName())).toList();
    CompletableFuture.allOf(answers.toArray(CompletableFuture<?>[]::new))
        .thenRun(
            () -> {
              greeted = true;
              List<Greeting> greetings =
                  answers.stream().flatMap(answer -> answer.join().stream()).toList();
              if (cache.catalog().version() == 0) {
                setup
                    .founding()
                    .conclude(network.self().getName(), greetings)
                    .ifPresent(this::adopt);
              }
            })
        .whenComplete((done, failure) -> greeting.set(false));
  }

  private CompletableFuture<Optional<Greeting>> greet(String seed) {
    return network
        .call(seed, Frame.newBuilder().setHello(Nothing.getDefaultInstance()), GREETING_NANOS)
        .thenApply(
            frame -> {
              Greeting answer = frame.getGreeting();
              setup.links().adopt(answer.getFaults());
              if (answer.hasCatalog() && cache.catalog().version() == 0) {
                adopt(answer.getCatalog());
              }
              return Optional.of(answer);
            })
        .exceptionally(unreachable -> Optional.empty());
  }

  private void adopt(CatalogChange first) {
    cache.accept(List.of(first), 0);
  }

  private void doChores() {
    if (!running) {
      return;
    }
    clock.refresh();
    if (network.self().getRole() != NodeRole.GATEWAY) {
      disk.check();
    }
    try {
      Catalog catalog = cache.catalog();
      if (catalog.version() != 0) {
        keeper.reconcile(catalog);
        savedVersion = catalog.version();
      }
      complained = false;
    } catch (IOException e) {
      if (!complained) {
        LOG.error("{} cannot write to its data folder: {}", network.self().getName(), e.toString());
      }
      complained = true;
    }
  }

  private boolean isReady(long now) {
    return cache.authority().leaseUntil() > now
        && cache.catalog().node(network.self().getName()).equals(Optional.of(network.self()))
        && keeper.complete()
        && keeper.partitions().values().stream()
            .noneMatch(replica -> replica.leaderNode().isEmpty());
  }

  private Heartbeat.Builder news() {
    Heartbeat.Builder news =
        Heartbeat.newBuilder()
            .addAllLostSerials(keeper.lostSerials())
            .setDiskFull(raft.diskFull())
            .setLostSessions(lostSessions.sum())
            .putAllForks(keeper.forks());
    keeper.partitions().values().forEach(replica -> replica.report().ifPresent(news::addLeaders));
    return news;
  }

  private String controlLeaderHint() {
    ControlReplica voter = keeper.voter();
    return voter == null ? "" : voter.leaderNode();
  }
}
