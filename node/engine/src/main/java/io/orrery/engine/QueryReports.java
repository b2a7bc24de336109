package io.orrery.engine;

import io.orrery.proto.api.QueryReport;
import io.orrery.query.QueryMetrics;

/** A page's metrics as they travel, and back. */
public final class QueryReports {
  private QueryReports() {}

  public static QueryMetrics metrics(QueryReport report) {
    return new QueryMetrics(
        report.getRetrievedDocuments(),
        report.getRetrievedBytes(),
        report.getIndexEntries(),
        report.getOutputDocuments(),
        report.getOutputBytes(),
        report.getNanos(),
        report.getUsedIndexesList(),
        report.getPotentialIndexesList());
  }

  static QueryReport.Builder message(QueryMetrics metrics) {
    return QueryReport.newBuilder()
        .setRetrievedDocuments(metrics.retrievedDocuments())
        .setRetrievedBytes(metrics.retrievedBytes())
        .setIndexEntries(metrics.indexEntries())
        .setOutputDocuments(metrics.outputDocuments())
        .setOutputBytes(metrics.outputBytes())
        .setNanos(metrics.nanos())
        .addAllUsedIndexes(metrics.usedIndexes())
        .addAllPotentialIndexes(metrics.potentialIndexes());
  }
}
