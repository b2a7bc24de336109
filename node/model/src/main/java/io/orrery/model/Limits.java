package io.orrery.model;

import java.time.Duration;

/** The limits that requests are held to. They are Azure's unless a comment says otherwise. */
public final class Limits {
  public static final int MAX_ITEM_BYTES = 2 << 20;
  public static final int MAX_PAGE_BYTES = 4 << 20;
  public static final int DEFAULT_PAGE_ITEMS = 100;
  public static final int MAX_ID_BYTES = 1023;

  /** For the id of a database or container. */
  public static final int MAX_NAME_CHARS = 255;

  public static final int MAX_KEY_BYTES = 2048;
  public static final int MAX_KEY_LEVELS = 3;
  public static final int MAX_BATCH_OPERATIONS = 100;
  public static final int MAX_PATCH_OPERATIONS = 10;
  public static final int MAX_UNIQUE_KEYS = 10;
  public static final int MAX_UNIQUE_KEY_PATHS = 16;

  /** Of each kind in a container. */
  public static final int MAX_SCRIPTS = 100;

  /** Orrery's own, for all of a container's scripts together. */
  public static final int MAX_SCRIPT_BYTES = 512 << 10;

  /** Orrery's own. */
  public static final int MAX_READ_MANY_ITEMS = 1000;

  /** The item itself is the first level. */
  public static final int MAX_NESTING = 128;

  /** Orrery's own: every partition costs a Raft group and a RocksDB in each region. */
  public static final int MAX_PARTITIONS = 64;

  /** Orrery's own: every node holds every container's definition in memory. */
  public static final int MAX_DEFINITION_BYTES = 256 << 10;

  public static final Duration OPERATION_TIMEOUT = Duration.ofSeconds(10);
  public static final Duration SIGNATURE_LIFETIME = Duration.ofMinutes(15);

  private Limits() {}
}
