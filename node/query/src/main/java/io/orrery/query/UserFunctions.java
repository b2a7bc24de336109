package io.orrery.query;

import static io.orrery.model.OrreryException.badRequest;

import io.orrery.query.value.Value;
import java.util.List;
import java.util.function.Function;

/** A container's user-defined functions, as one query sees them. */
public interface UserFunctions {
  /** For a query that is only planned, or whose subject has none. */
  UserFunctions NONE =
      name ->
          arguments -> {
            throw badRequest("There are no user-defined functions here.");
          };

  /** Asked while the query is prepared. It may refuse the name then, or when it is called. */
  Function<List<Value>, Value> named(String name);
}
