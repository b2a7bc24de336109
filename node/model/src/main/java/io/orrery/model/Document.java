package io.orrery.model;

import com.google.protobuf.ByteString;
import io.orrery.proto.api.PartitionKey;

/**
 * An item that has been checked.
 *
 * @param body compact JSON without system properties
 * @param ttl its property of that name, as {@link TimeToLive} reads it
 */
public record Document(String id, PartitionKey key, ByteString body, int ttl) {}
