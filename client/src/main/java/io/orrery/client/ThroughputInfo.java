package io.orrery.client;

import io.orrery.proto.api.Nothing;
import io.orrery.proto.api.Offer;
import io.orrery.proto.api.OfferOperation;
import io.orrery.proto.api.Request;
import io.orrery.proto.api.Response;

/**
 * Provisioned throughput.
 *
 * @param minimum the least that it may be lowered to, in RU/s
 * @param pending whether partitions have yet to split before all of it can be used
 */
public record ThroughputInfo(Capacity capacity, int minimum, boolean pending) {
  static Operation<ThroughputInfo> read(Transport transport, Request.Builder owner) {
    return new Operation<>(
        transport,
        Call.Kind.LOOKUP,
        owner.setOffer(OfferOperation.newBuilder().setRead(Nothing.getDefaultInstance())),
        ThroughputInfo::of);
  }

  static Operation<ThroughputInfo> change(
      Transport transport, Request.Builder owner, Capacity capacity) {
    return new Operation<>(
        transport,
        Call.Kind.WRITE,
        owner.setOffer(OfferOperation.newBuilder().setReplace(capacity.message())),
        ThroughputInfo::of);
  }

  private static ThroughputInfo of(Response response) {
    Offer offer = response.getOffer();
    return new ThroughputInfo(
        new Capacity(offer.getThroughput().getMode(), offer.getThroughput().getRequestUnits()),
        offer.getMinimum(),
        offer.getPending());
  }
}
