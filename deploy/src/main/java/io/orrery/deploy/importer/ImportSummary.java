package io.orrery.deploy.importer;

import java.util.List;

/**
 * What an import did.
 *
 * @param items the items written: those {@code created} and those that {@code replaced} one
 * @param superseded rows left out because a later row has the same id and partition key
 * @param numericIds rows whose numeric id became a string
 * @param derivedIds rows without an id, which were given a hash of their content
 * @param withoutKey rows that lack a partition key value, and are stored under the undefined key
 * @param notes how the file was understood, where that may surprise
 */
public record ImportSummary(
    String database,
    String container,
    long items,
    long created,
    long replaced,
    long superseded,
    long numericIds,
    long derivedIds,
    long withoutKey,
    long requestUnits,
    List<String> notes,
    double seconds) {}
