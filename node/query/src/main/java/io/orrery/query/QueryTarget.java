package io.orrery.query;

import io.orrery.model.ItemRenderer;
import io.orrery.model.KeyPaths;
import io.orrery.proto.catalog.Container;
import io.orrery.query.index.IndexPath;
import io.orrery.query.index.IndexPolicy;
import io.orrery.query.value.JsonReader;
import io.orrery.query.value.Text;
import io.orrery.query.value.Value;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** What queries need to know about a container. Immutable. */
public record QueryTarget(
    Container container,
    List<IndexPath> keyPaths,
    IndexPolicy policy,
    ItemRenderer renderer,
    boolean planar,
    Map<List<String>, String> vectorMetrics) {

  public static QueryTarget of(Container container) {
    Value definition = JsonReader.parse(container.getDefinition().toStringUtf8());
    Map<List<String>, String> vectorMetrics = new HashMap<>();
    for (Value vector :
        definition.get("vectorEmbeddingPolicy").get("vectorEmbeddings").elements()) {
      if (vector.get("path") instanceof Text path
          && vector.get("distanceFunction") instanceof Text metric) {
        vectorMetrics.put(Stream.of(path.value().split("/")).skip(1).toList(), metric.value());
      }
    }
    return new QueryTarget(
        container,
        container.getKeyPathsList().stream().map(KeyPaths::names).map(IndexPath::new).toList(),
        IndexPolicy.of(container),
        new ItemRenderer(container),
        definition.get("geospatialConfig").get("type").equals(new Text("Geometry")),
        vectorMetrics);
  }
}
