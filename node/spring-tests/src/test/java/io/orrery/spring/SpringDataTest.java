package io.orrery.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.azure.cosmos.CosmosClientBuilder;
import com.azure.cosmos.models.PartitionKey;
import com.azure.spring.data.cosmos.config.AbstractCosmosConfiguration;
import com.azure.spring.data.cosmos.config.CosmosConfig;
import com.azure.spring.data.cosmos.core.query.CosmosPageRequest;
import com.azure.spring.data.cosmos.exception.CosmosPreconditionFailedException;
import com.azure.spring.data.cosmos.repository.config.EnableCosmosRepositories;
import io.orrery.chaos.store.SdkJvm;
import io.orrery.server.local.LocalCluster;
import io.orrery.server.local.LocalOptions;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.data.domain.Page;
import org.springframework.data.domain.Sort;

/** An application that gives the SDK nothing but an endpoint and a key, so uses direct mode. */
@Tag("extended")
class SpringDataTest {
  private static final List<String> COUNTRIES = List.of("Chile", "Italy", "Japan", "Kenya", "Peru");

  private static LocalCluster cluster;
  private static AnnotationConfigApplicationContext application;
  private static Peaks peaks;

  @Configuration
  @EnableCosmosRepositories
  static class Application extends AbstractCosmosConfiguration {
    @Bean
    CosmosClientBuilder client() {
      return new CosmosClientBuilder().endpoint(cluster.endpoint()).key(cluster.key());
    }

    @Bean
    CosmosConfig settings() {
      return CosmosConfig.builder().build();
    }

    @Override
    protected String getDatabaseName() {
      return "geo";
    }
  }

  @BeforeAll
  static void start(@TempDir Path folder) throws IOException {
    cluster =
        LocalCluster.start(
            LocalOptions.in(folder.resolve("data")).regions("west").nodes(1).freePorts());
    SdkJvm.trust(cluster.caCertificate(), folder).forEach(System::setProperty);
    application = new AnnotationConfigApplicationContext(Application.class);
    peaks = application.getBean(Peaks.class);
  }

  @AfterAll
  static void stop() {
    application.close();
    cluster.close();
  }

  /** Peak n is in country n mod 5, and 100 n metres high. */
  @BeforeEach
  void load() {
    peaks.deleteAll();
    peaks.saveAll(
        IntStream.range(0, 20)
            .mapToObj(n -> Peak.of("p" + n, COUNTRIES.get(n % 5), 100 * n))
            .toList());
  }

  @Test
  void runsDerivedAndDeclaredQueries() {
    assertThat(peaks.findByCountry("Italy"))
        .map(Peak::getId)
        .containsExactlyInAnyOrder("p1", "p6", "p11", "p16");
    assertThat(peaks.findByElevationBetweenOrderByElevationDesc(300, 600))
        .map(Peak::getId)
        .containsExactly("p6", "p5", "p4", "p3");
    assertThat(peaks.findByIdStartingWithIgnoreCaseAndCountryIn("P1", List.of("Chile", "Peru")))
        .map(Peak::getId)
        .containsExactlyInAnyOrder("p10", "p14", "p15", "p19");
    assertThat(peaks.withRoundElevation(900))
        .map(Peak::getId)
        .containsExactlyInAnyOrder("p0", "p9", "p18");
    assertThat(peaks.countByCountry("Japan")).isEqualTo(4);
    assertThat(peaks.existsByElevation(700)).isTrue();
    assertThat(peaks.existsByElevation(750)).isFalse();

    peaks.deleteByCountry("Japan");

    assertThat(peaks.count()).isEqualTo(16);
  }

  @Test
  void pagesThroughASortedQuery() {
    Page<Peak> page =
        peaks.findByElevationGreaterThan(
            200, new CosmosPageRequest(0, 5, null, Sort.by("elevation").descending()));
    assertThat(page.getTotalElements()).isEqualTo(17);
    assertThat(page.getContent()).hasSize(5);

    List<Peak> seen = new ArrayList<>(page.getContent());
    while (page.hasNext()) {
      page = peaks.findByElevationGreaterThan(200, page.nextPageable());
      seen.addAll(page.getContent());
    }

    assertThat(seen)
        .map(Peak::getId)
        .isEqualTo(IntStream.range(0, 17).mapToObj(n -> "p" + (19 - n)).toList());
  }

  @Test
  void refusesToSaveOrDeleteAStaleVersion() {
    Peak mine = find("p1");
    Peak theirs = find("p1");
    theirs.elevation = 3357;
    peaks.save(theirs);
    mine.elevation = 1;

    assertThatThrownBy(() -> peaks.save(mine))
        .isInstanceOf(CosmosPreconditionFailedException.class);
    assertThatThrownBy(() -> peaks.delete(mine))
        .isInstanceOf(CosmosPreconditionFailedException.class);
    assertThat(find("p1").elevation).isEqualTo(3357);
  }

  private static Peak find(String id) {
    return peaks.findById(id, new PartitionKey("Italy")).orElseThrow();
  }
}
