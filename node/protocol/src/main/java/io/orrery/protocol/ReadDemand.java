package io.orrery.protocol;

import io.orrery.proto.api.ConsistencyLevel;
import io.orrery.proto.peer.Position;

/**
 * What a read needs of the leader.
 *
 * @param session a position that the answer must include; the default instance for none
 * @param writerOnly whether only the write region may answer
 */
public record ReadDemand(ConsistencyLevel level, Position session, boolean writerOnly) {}
