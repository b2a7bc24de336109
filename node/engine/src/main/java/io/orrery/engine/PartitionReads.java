package io.orrery.engine;

import com.google.protobuf.ByteString;
import io.orrery.model.Charges;
import io.orrery.model.PartitionKeys;
import io.orrery.proto.EffectiveKeys;
import io.orrery.proto.api.KeyUsage;
import io.orrery.proto.api.PartitionUsage;
import io.orrery.proto.api.QueryReport;
import io.orrery.proto.api.RegionUsage;
import io.orrery.proto.log.Conflict;
import io.orrery.proto.log.Item;
import io.orrery.proto.peer.ChangePage;
import io.orrery.proto.peer.ItemRead;
import io.orrery.proto.peer.ItemReads;
import io.orrery.proto.peer.PartitionCall;
import io.orrery.proto.peer.PartitionQuery;
import io.orrery.proto.peer.PartitionReply;
import io.orrery.proto.peer.QueryPage;
import io.orrery.query.KeyRange;
import io.orrery.query.Page;
import io.orrery.query.PageRequest;
import io.orrery.query.Query;
import io.orrery.query.index.IndexedPartition;
import io.orrery.query.index.Lookups;
import io.orrery.query.index.PartitionReader;
import io.orrery.query.index.StoredItem;
import io.orrery.query.index.UnexpiredItems;
import io.orrery.script.Sandbox;
import io.orrery.storage.Records;
import io.orrery.storage.StorageException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A replica's side of one read. No item that has expired by {@code nowSeconds} is in its answer.
 */
record PartitionReads(Hosted hosted, Records records, Sandbox sandbox, long nowSeconds) {
  /** What the system properties add to an item, roughly. */
  static final int RENDERING_BYTES = 256;

  Route route() {
    return hosted.route();
  }

  PartitionReply.Builder read(PartitionCall call) {
    PartitionReply.Builder reply = PartitionReply.newBuilder().setCharge(Charges.LEAST);
    return switch (call.getOperationCase()) {
      case READ -> found(item(call.getRead()));
      case READ_MANY -> many(call.getReadMany());
      case QUERY -> {
        QueryReport work = reply.setQueryPage(query(call.getQuery())).getQueryPage().getMetrics();
        yield reply.setCharge(
            Charges.search(
                call.getQuery().getContinuation().isEmpty(),
                work.getRetrievedDocuments(),
                work.getRetrievedBytes(),
                work.getIndexEntries()));
      }
      case EXPORT_ITEMS -> reply.clearCharge().setExportPage(records.export(call.getExportItems()));
      case USAGE -> reply.clearCharge().setUsage(usage());
      case CHANGES -> {
        ChangePage page = new ChangeSearch(call.getChanges(), records, this::isLive).run().build();
        // A waiting read looks again at each commit, and pays only for what it finds.
        boolean waits = page.getChangesCount() == 0 && call.getChanges().getWaitMillis() > 0;
        yield reply
            .setChangePage(page)
            .setCharge(
                waits
                    ? 0
                    : Charges.search(false, page.getChangesCount(), page.getSerializedSize(), 0));
      }
      case INDEX_PROGRESS ->
          reply
              .clearCharge()
              .setIndexProgress(records.coverage().progressTowards(call.getIndexProgress()));
      case SCAN -> {
        Records.Slice<Item> page = records.items(call.getScan(), this::isLive);
        yield reply
            .addAllItems(page.found())
            .setResume(page.resume())
            .setCharge(
                Charges.search(
                    false,
                    page.found().size(),
                    page.found().stream().mapToLong(item -> item.getBody().size()).sum(),
                    0));
      }
      case SCAN_CONFLICTS -> {
        Records.Slice<Conflict> page = records.conflicts(call.getScanConflicts());
        yield reply.addAllConflicts(page.found()).setResume(page.resume());
      }
      case READ_CONFLICT -> {
        Conflict conflict = records.conflict(call.getReadConflict());
        yield conflict == null ? reply : reply.addConflicts(conflict);
      }
      default -> throw new IllegalArgumentException("not a read: " + call.getOperationCase());
    };
  }

  /** Null if the item is not in memory. */
  PartitionReply.@Nullable Builder readCached(ItemRead read) {
    try {
      return found(records.cachedItem(read.getEpk(), read.getIdBytes()));
    } catch (StorageException e) {
      if (e.kind() == StorageException.Kind.NOT_CACHED) {
        return null;
      }
      throw e;
    }
  }

  /** Gives the partition as of one moment, and the first of its items that have expired. */
  <T> T snapshot(BiFunction<IndexedPartition, List<Lookups.Entry>, T> reader) {
    return route().ttl().isOn()
        ? records.readWithExpired(route().ttl(), nowSeconds, UnexpiredItems.MOST_LISTED, reader)
        : records.read(partition -> reader.apply(partition, List.of()));
  }

  /** The test tells which of the expired items' places have been written since. */
  PartitionReader live(
      PartitionReader all, List<Lookups.Entry> expired, Predicate<ByteString> written) {
    return route().ttl().isOn()
        ? new UnexpiredItems(all, item -> !isLive(item), expired, written)
        : all;
  }

  private boolean isLive(Item item) {
    return !route().ttl().hasExpired(item, nowSeconds);
  }

  private PartitionReply.Builder found(@Nullable Item item) {
    return item != null && isLive(item)
        ? PartitionReply.newBuilder().addItems(item).setCharge(Charges.read(item.getBody().size()))
        : PartitionReply.newBuilder().setCharge(Charges.LEAST);
  }

  private @Nullable Item item(ItemRead read) {
    Optional<ByteString> id =
        read.getIdBytes().isEmpty()
            ? records.idOf(read.getEpk(), read.getNumber())
            : Optional.of(read.getIdBytes());
    return id.map(known -> records.item(read.getEpk(), known))
        .filter(item -> Transaction.isMeant(read, item))
        .orElse(null);
  }

  private PartitionReply.Builder many(ItemReads reads) {
    return records.read(
        partition -> {
          PartitionReply.Builder reply = PartitionReply.newBuilder();
          long bytes = 0;
          for (ItemRead read : reads.getItemsList()) {
            StoredItem stored = partition.itemAt(read.getEpk().concat(read.getIdBytes()));
            if (stored != null && isLive(stored.item())) {
              bytes += stored.bytes().length + RENDERING_BYTES;
              if (bytes > reads.getMaxBytes() && reply.getItemsCount() > 0) {
                break;
              }
              reply.addItems(stored.item());
            }
            reply
                .setAnswered(reply.getAnswered() + 1)
                .setCharge(
                    reply.getCharge()
                        + Charges.read(stored == null ? 0 : stored.item().getBody().size()));
          }
          return reply;
        });
  }

  private PartitionUsage.Builder usage() {
    Meter.Reading reading = hosted.meter().read();
    Budget budget = hosted.meter().budget();
    long bytes = records.itemBytes();
    return records.read(
        partition ->
            PartitionUsage.newBuilder()
                .setBudget(budget == null ? 0 : budget.perSecond())
                .setBytes(bytes)
                .setItems(partition.itemCount())
                .addAllLargestKeys(
                    UsageReport.top(new KeySample(hosted, partition, bytes).largest()))
                .addRegions(
                    RegionUsage.newBuilder()
                        .setRequestUnitsPerSecond(reading.requestUnits())
                        .setThrottlesPerSecond(reading.throttles())
                        .addAllHottestKeys(
                            UsageReport.top(
                                reading.keys().entrySet().stream()
                                    .map(
                                        hot ->
                                            KeyUsage.newBuilder()
                                                .setKey(keyAt(hot.getKey(), partition))
                                                .setAmount(hot.getValue())
                                                .build())))));
  }

  /** A hash does not tell its key, but any item under it does. */
  private String keyAt(ByteString epk, PartitionReader partition) {
    try (PartitionReader.ItemCursor items = partition.items(epk, Span.ofKey(epk).end())) {
      StoredItem first = items.next();
      return first == null
          ? "hash " + EffectiveKeys.toHex(epk.toByteArray())
          : PartitionKeys.toJson(route().parser().parse(first.item().getBody()).key());
    }
  }

  private QueryPage.Builder query(PartitionQuery asked) {
    try (ScriptFunctions functions = new ScriptFunctions(sandbox, route())) {
      Query query =
          Query.prepare(asked.getText(), asked.getParameters(), route().queryTarget(), functions);
      PageRequest request =
          new PageRequest(
              new KeyRange(asked.getMinEpk(), asked.getMaxEpk()),
              asked.getMaxItems(),
              asked.getContinuation(),
              asked.getResumeFilter(),
              Duration.ofMillis(asked.getMillis()),
              Thread.currentThread()::isInterrupted);
      Page page =
          snapshot(
              (all, expired) -> {
                PartitionReader partition = live(all, expired, place -> false);
                return switch (asked.getRows()) {
                  case PARTIAL -> query.runPartial(partition, request);
                  case MERGEABLE -> query.runMergeable(partition, request);
                  default -> query.run(partition, request);
                };
              });
      return QueryPage.newBuilder()
          .addAllRows(page.rows())
          .setContinuation(page.continuation())
          .setMetrics(QueryReports.message(page.metrics()));
    } catch (StorageException e) {
      throw e;
    } catch (RuntimeException e) {
      // Another replica would fail alike, so this is the answer.
      return QueryPage.newBuilder().setRefusal(ClusterNode.explain(e));
    }
  }
}
