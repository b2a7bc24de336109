package io.orrery.spring;

import com.azure.spring.data.cosmos.core.mapping.Container;
import com.azure.spring.data.cosmos.core.mapping.PartitionKey;
import org.springframework.data.annotation.Id;
import org.springframework.data.annotation.Version;

/** Its throughput gives it two physical partitions. */
@Container(containerName = "peaks", ru = "12000")
public class Peak {
  @Id public String id;
  @PartitionKey public String country;
  public int elevation;
  @Version public String version;

  static Peak of(String id, String country, int elevation) {
    Peak peak = new Peak();
    peak.id = id;
    peak.country = country;
    peak.elevation = elevation;
    return peak;
  }

  public String getId() {
    return id;
  }
}
