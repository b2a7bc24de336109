package io.orrery.query;

import com.google.protobuf.ByteString;
import java.util.List;

/**
 * Some of a query's results. It may be empty without being the last.
 *
 * @param continuation empty on the last page
 */
public record Page(List<ByteString> rows, String continuation, QueryMetrics metrics) {}
