package io.orrery.query.function;

import io.orrery.query.UserFunctions;
import java.time.Instant;
import java.util.List;
import java.util.Map;

/**
 * What functions need to know besides their arguments.
 *
 * @param planar whether coordinates are those of a plane rather than of WGS-84
 * @param vectorMetrics the distance function for each path of the vector embedding policy
 * @param start when the query was prepared
 */
public record Environment(
    boolean planar,
    Map<List<String>, String> vectorMetrics,
    Instant start,
    UserFunctions functions) {}
