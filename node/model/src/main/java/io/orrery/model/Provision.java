package io.orrery.model;

import static io.orrery.model.OrreryException.badRequest;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.protobuf.ByteString;
import io.orrery.proto.api.Throughput;
import io.orrery.proto.catalog.Container;
import io.orrery.proto.catalog.Database;
import org.jspecify.annotations.Nullable;

/**
 * Provisioned throughput, which Cosmos DB calls an offer.
 *
 * @param container its owner, or null if that is the database
 */
public record Provision(Database database, @Nullable Container container) {
  /** Reads the throughput from an offer that a client has changed. */
  public static Throughput parse(ByteString json) {
    JsonNode content = Definitions.read("The offer", json).path("content");
    if (content.hasNonNull("offerAutopilotSettings")) {
      return Throughputs.autoscale(content.get("offerAutopilotSettings").toString());
    }
    if (!content.path("offerThroughput").isInt()) {
      throw badRequest("The offer's content needs an offerThroughput or offerAutopilotSettings.");
    }
    return Throughput.newBuilder()
        .setMode(Throughput.Mode.MANUAL)
        .setRequestUnits(content.get("offerThroughput").asInt())
        .build();
  }

  public int number() {
    return container != null ? container.getNumber() : database.getNumber();
  }

  public Throughput throughput() {
    return container != null ? container.getThroughput() : database.getThroughput();
  }

  public int peak() {
    return container != null ? container.getPeakRequestUnits() : database.getPeakRequestUnits();
  }

  public String rid() {
    return ResourceIds.offer(number());
  }

  public String etag() {
    return container != null ? Containers.etag(container) : Databases.etag(database);
  }

  public ByteString render() {
    int units = throughput().getRequestUnits();
    boolean autoscale = throughput().getMode() == Throughput.Mode.AUTOSCALE;
    JsonText content =
        new JsonText()
            .number("offerThroughput", autoscale ? units / 10 : units)
            .json("offerIsRUPerMinuteThroughputEnabled", "false")
            .json(
                "offerMinimumThroughputParameters",
                new JsonText().number("maxThroughputEverProvisioned", peak()).toString());
    if (autoscale) {
      content.json(
          "offerAutopilotSettings", new JsonText().number("maxThroughput", units).toString());
    }
    String owner =
        container != null
            ? ResourceIds.container(database.getNumber(), number())
            : ResourceIds.database(number());
    return new JsonText()
        .text("id", rid())
        .text(
            "resource",
            container != null
                ? ResourceIds.containerLink(database.getNumber(), number())
                : "dbs/" + owner + "/")
        .text("offerResourceId", owner)
        .text("offerType", "Invalid")
        .text("offerVersion", "V2")
        .json("content", content.toString())
        .text("_rid", rid())
        .text("_self", "offers/" + rid() + "/")
        .text("_etag", etag())
        .number("_ts", container != null ? container.getTimestamp() : database.getTimestamp())
        .toBytes();
  }
}
