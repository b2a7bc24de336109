package io.orrery.deploy;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;

/** Lists commands without having picocli build them all, which would slow every start. */
@Retention(RetentionPolicy.RUNTIME)
@interface Subcommands {
  Class<?>[] all();
}
