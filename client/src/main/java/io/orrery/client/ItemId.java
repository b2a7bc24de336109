package io.orrery.client;

/** What names an item in its container. */
public record ItemId(String id, Key key) {}
