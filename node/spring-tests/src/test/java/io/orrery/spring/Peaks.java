package io.orrery.spring;

import com.azure.spring.data.cosmos.repository.CosmosRepository;
import com.azure.spring.data.cosmos.repository.Query;
import java.util.List;
import org.springframework.data.domain.Page;
import org.springframework.data.domain.Pageable;
import org.springframework.data.repository.query.Param;

/** Spring derives all but the last query from the method's name. */
public interface Peaks extends CosmosRepository<Peak, String> {
  List<Peak> findByCountry(String country);

  List<Peak> findByElevationBetweenOrderByElevationDesc(int lowest, int highest);

  List<Peak> findByIdStartingWithIgnoreCaseAndCountryIn(String prefix, List<String> countries);

  Page<Peak> findByElevationGreaterThan(int elevation, Pageable page);

  long countByCountry(String country);

  boolean existsByElevation(int elevation);

  void deleteByCountry(String country);

  @Query("SELECT * FROM c WHERE c.elevation % @divisor = 0")
  List<Peak> withRoundElevation(@Param("divisor") int divisor);
}
