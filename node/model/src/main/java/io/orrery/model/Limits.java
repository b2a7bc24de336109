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

  /** Orrery's own, for JSON other than an item: a token of two bytes takes fifty in a tree. */
  public static final int MAX_JSON_TOKENS = 250_000;

  /** The item itself is the first level. */
  public static final int MAX_NESTING = 128;

  /** Orrery's own: every partition costs a Raft group and a RocksDB in each region. */
  public static final int MAX_PARTITIONS = 64;

  /** Orrery's own: every node holds every container's definition in memory. */
  public static final int MAX_DEFINITION_BYTES = 256 << 10;

  /** Orrery's own: of one user, and of all the account's users together. */
  public static final int MAX_PERMISSIONS = 100;

  public static final int MAX_USERS_BYTES = 2 << 20;

  /** Orrery's own, for a key that is set while the cluster runs. */
  public static final int MIN_SECRET_BYTES = 32;

  public static final int MAX_SECRET_BYTES = 64;

  public static final Duration DEFAULT_TOKEN_LIFETIME = Duration.ofHours(1);
  public static final Duration MAX_TOKEN_LIFETIME = Duration.ofHours(24);

  /** Orrery's own, like the two that follow. */
  public static final int MAX_HEADERS = 200;

  public static final Duration CLIENT_PATIENCE = Duration.ofSeconds(30);

  /** Longer than SDKs keep an idle connection, so that it is they who close it. */
  public static final Duration IDLE_CONNECTION = Duration.ofMinutes(10);

  public static final Duration OPERATION_TIMEOUT = Duration.ofSeconds(10);
  public static final Duration SIGNATURE_LIFETIME = Duration.ofMinutes(15);

  private Limits() {}
}
