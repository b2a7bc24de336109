package io.orrery.model;

import com.google.protobuf.ByteString;
import io.orrery.proto.api.PartitionKey;

/** An item that has been checked. Its body is compact JSON without system properties. */
public record Document(String id, PartitionKey key, ByteString body) {}
