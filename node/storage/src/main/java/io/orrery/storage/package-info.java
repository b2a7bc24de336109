/** One replica's RocksDB: items, conflicts, request outcomes, the change log and checkpoints. */
@NullMarked
package io.orrery.storage;

import org.jspecify.annotations.NullMarked;
