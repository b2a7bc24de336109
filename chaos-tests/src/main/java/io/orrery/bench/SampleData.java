package io.orrery.bench;

import io.orrery.client.BulkWriter;
import io.orrery.client.Capacity;
import io.orrery.client.Container;
import io.orrery.client.ContainerSpec;
import io.orrery.client.Database;

/** Fills a container with the benchmark's documents, for measurements that are made elsewhere. */
public final class SampleData {
  private SampleData() {}

  /** The container has the default indexing policy, and one partition. */
  public static Container create(Database database, String id, long items, int documentBytes) {
    if (documentBytes < Documents.MIN_BYTES || documentBytes > Documents.MAX_BYTES) {
      throw new IllegalArgumentException(
          "A document has %d to %d bytes".formatted(Documents.MIN_BYTES, Documents.MAX_BYTES));
    }
    Documents documents = new Documents(1, documentBytes);
    Container container =
        database
            .createContainer(
                ContainerSpec.of(id, Documents.KEY_PATH).withCapacity(Capacity.SERVERLESS))
            .execute();
    try (BulkWriter bulk = container.bulkWriter().execute()) {
      for (long number = 0; number < items; number++) {
        bulk.add(container.create(documents.json(number)));
      }
    }
    return container;
  }
}
