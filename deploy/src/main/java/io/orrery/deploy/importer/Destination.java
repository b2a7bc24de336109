package io.orrery.deploy.importer;

import com.google.protobuf.ByteString;
import io.orrery.client.Capacity;
import io.orrery.client.Container;
import io.orrery.client.ContainerSpec;
import io.orrery.client.OrreryClient;
import io.orrery.client.OrreryException;
import io.orrery.model.Containers;
import java.util.List;

/** The container that items go into, which may have yet to be created. */
public final class Destination {
  private final OrreryClient client;
  private final String database;
  private final ContainerSpec spec;
  private final boolean exists;

  private Destination(
      OrreryClient client, String database, String id, List<String> keyPaths, boolean exists) {
    this.client = client;
    this.database = database;
    this.spec = new ContainerSpec(id, keyPaths, 2, Capacity.SERVERLESS, "{}");
    this.exists = exists;
  }

  /** Looks the container up and changes nothing. {@code keyPaths} may be empty if it exists. */
  public static Destination find(
      OrreryClient client, String database, String id, List<String> keyPaths) {
    String name = database + "/" + id;
    List<String> actual;
    try {
      actual = client.container(database, id).describe().execute().keyPaths();
    } catch (OrreryException e) {
      if (e.status() != 404) {
        throw e;
      }
      if (keyPaths.isEmpty()) {
        throw new IllegalArgumentException(
            "There is no container " + name + "; give --partition-key to create it.");
      }
      Destination fresh = new Destination(client, database, id, keyPaths, false);
      // Checked here so that a bad name or path does not leave an empty database behind.
      Containers.parse(ByteString.copyFromUtf8(fresh.spec.definition()));
      return fresh;
    }
    if (!keyPaths.isEmpty() && !keyPaths.equals(actual)) {
      throw new IllegalArgumentException(
          "The partition key of %s is %s, not %s."
              .formatted(name, String.join(",", actual), String.join(",", keyPaths)));
    }
    return new Destination(client, database, id, actual, true);
  }

  String database() {
    return database;
  }

  public List<String> keyPaths() {
    return spec.keyPaths();
  }

  boolean exists() {
    return exists;
  }

  /** Creates the database and the container if they are absent. */
  public Container open() {
    return exists
        ? client.container(database, spec.id())
        : client.createDatabaseIfAbsent(database).execute().createContainerIfAbsent(spec).execute();
  }
}
