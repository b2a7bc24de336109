package io.orrery.model;

import org.jspecify.annotations.Nullable;

/**
 * Who has been shown to be asking: the holder of a key, or of a token that the key signed. It says
 * nothing of whether either is still in force, which is checked with every request.
 */
public record Principal(AccountKey key, @Nullable ResourceToken token) {}
