package io.orrery.script;

/**
 * What a procedure or trigger may reach.
 *
 * @param database the database's id
 * @param container the container's id
 * @param selfLink the container's _self, such as {@code dbs/RID/colls/RID/}
 * @param store called on the thread that called the {@link Run}
 */
public record Scope(String database, String container, String selfLink, Store store) {
  String altLink() {
    return "dbs/" + database + "/colls/" + container;
  }
}
