package io.orrery.engine;

import static io.orrery.proto.api.ResourceOperation.Kind.READ;

import io.orrery.control.Catalog;
import io.orrery.model.Document;
import io.orrery.model.DocumentParser;
import io.orrery.proto.api.Batch;
import io.orrery.proto.api.KeyValue;
import io.orrery.proto.api.PartitionKey;
import io.orrery.proto.api.QueryOperation;
import io.orrery.proto.api.ReadFeed;
import io.orrery.proto.api.ReadItem;
import io.orrery.proto.api.Request;
import io.orrery.proto.api.WriteItem;
import io.orrery.proto.catalog.Container;
import io.orrery.proto.catalog.Permission;
import io.orrery.proto.catalog.User;
import java.util.List;

/** What a permission lets the holder of its token do. Whatever is not named here, it does not. */
record Grant(User user, Permission permission) {
  boolean allows(Request request, Need need, Catalog catalog) {
    // SDKs cannot start without the account, nor route without the container and its ranges.
    if (request.hasReadAccount()) {
      return true;
    }
    Container container = catalog.container(request.getTarget());
    if (container == null
        || container.getNumber() != permission.getContainer()
        || (need != Need.READ && !permission.getWrites())) {
      return false;
    }
    boolean byRid = request.getTarget().getByRid();
    return switch (request.getOperationCase()) {
      case READ_RANGES -> true;
      case CONTAINER -> request.getContainer().getKind() == READ;
      case READ_ITEM -> covers(request.getReadItem(), byRid);
      case READ_MANY ->
          request.getReadMany().getItemsList().stream().allMatch(item -> covers(item, false));
      case WRITE_ITEM -> covers(request.getWriteItem(), byRid, container);
      case BATCH -> covers(request.getBatch(), container);
      case READ_FEED -> covers(request.getReadFeed());
      case READ_CHANGES -> covers(request.getReadChanges().getScope());
      case QUERY -> covers(request.getQuery());
      case DELETE_BY_KEY -> coversAllOf(request.getDeleteByKey());
      case RUN_PROCEDURE -> coversAllOf(request.getRunProcedure().getKey());
      case CONFLICT, SCRIPT -> isWholeContainer();
      default -> false;
    };
  }

  @Override
  public String toString() {
    return "user " + user.getId() + ", permission " + permission.getId();
  }

  private boolean covers(QueryOperation query) {
    return switch (query.getSubject()) {
      case ITEMS -> query.getMode() == QueryOperation.Mode.PLAN || covers(query.getScope());
      case CONFLICTS, SCRIPTS -> isWholeContainer();
      default -> false;
    };
  }

  private boolean covers(ReadFeed feed) {
    return coversAllOf(feed.getKey());
  }

  private boolean covers(ReadItem read, boolean byRid) {
    return covers(read.getKey()) && coversId(read.getId(), byRid);
  }

  private boolean covers(Batch batch, Container container) {
    return batch.getOperationsList().stream()
        .map(step -> batch.hasKey() ? step.toBuilder().setKey(batch.getKey()).build() : step)
        .allMatch(step -> covers(step, false, container));
  }

  /** The engine refuses an item whose own key, or id in a replace, is not the request's. */
  private boolean covers(WriteItem write, boolean byRid, Container container) {
    if (isWholeContainer()) {
      return true;
    }
    if (isOneItem() && ScriptOperations.hasTriggers(write)) {
      return false;
    }
    boolean idInBody =
        write.getKind() == WriteItem.Kind.CREATE || write.getKind() == WriteItem.Kind.UPSERT;
    if (ItemWrites.carriesItem(write.getKind()) && (!write.hasKey() || (isOneItem() && idInBody))) {
      Document item = new DocumentParser(container.getKeyPathsList()).parse(write.getBody());
      return covers(item.key())
          && (idInBody ? coversId(item.id(), false) : coversId(write.getId(), byRid));
    }
    return covers(write.getKey()) && coversId(write.getId(), byRid);
  }

  private boolean coversAllOf(PartitionKey key) {
    return !isOneItem() && covers(key);
  }

  private boolean covers(PartitionKey key) {
    List<KeyValue> granted = permission.getKey().getValuesList();
    return key.getValuesCount() >= granted.size()
        && key.getValuesList().subList(0, granted.size()).equals(granted);
  }

  private boolean coversId(String id, boolean byRid) {
    return !isOneItem() || (!byRid && id.equals(permission.getItem()));
  }

  private boolean isWholeContainer() {
    return permission.getKey().getValuesCount() == 0;
  }

  private boolean isOneItem() {
    return !permission.getItem().isEmpty();
  }
}
