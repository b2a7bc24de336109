package io.orrery.deploy.backup;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Ascii;
import io.orrery.client.Capacity;
import io.orrery.client.Container;
import io.orrery.client.ContainerSpec;
import io.orrery.client.Database;
import io.orrery.client.OrreryClient;
import io.orrery.client.OrreryException;
import io.orrery.client.Script;
import io.orrery.proto.api.ScriptKind;
import io.orrery.proto.api.Throughput;
import java.io.IOException;

/** Creates what a backup describes, apart from its items. */
final class Definitions {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final String TTL = "defaultTtl";

  private Definitions() {}

  /** A database that exists stays as it is. */
  static Database createIfAbsent(OrreryClient client, io.orrery.proto.catalog.Database saved) {
    try {
      client.createDatabase(saved.getId(), capacity(saved.getThroughput())).execute();
    } catch (OrreryException e) {
      if (e.status() != 409) {
        throw e;
      }
    }
    return client.database(saved.getId());
  }

  static ContainerSpec spec(String id, io.orrery.proto.catalog.Container saved, boolean withoutTtl)
      throws IOException {
    // The policies hold the partition key too, exactly as it was defined.
    ObjectNode policies = JSON.readValue(saved.getDefinition().toByteArray(), ObjectNode.class);
    policies.remove("id");
    ContainerSpec spec =
        new ContainerSpec(
            id, saved.getKeyPathsList(), 2, capacity(saved.getThroughput()), policies.toString());
    return withoutTtl ? spec.withoutTtl() : spec;
  }

  static boolean expiresItems(ContainerSpec spec) throws IOException {
    return JSON.readTree(spec.policies()).hasNonNull(TTL);
  }

  static void addScripts(Container container, io.orrery.proto.catalog.Container saved) {
    for (io.orrery.proto.catalog.Script script : saved.getScriptsList()) {
      Script.Trigger trigger =
          script.getKind() != ScriptKind.TRIGGER
              ? null
              : new Script.Trigger(
                  Script.Timing.valueOf(Ascii.toUpperCase(script.getTriggerType())),
                  Script.Event.valueOf(Ascii.toUpperCase(script.getTriggerOperation())));
      container
          .scripts()
          .create(new Script(script.getKind(), script.getId(), script.getSource(), trigger))
          .execute();
    }
  }

  private static Capacity capacity(Throughput throughput) {
    return new Capacity(throughput.getMode(), throughput.getRequestUnits());
  }
}
