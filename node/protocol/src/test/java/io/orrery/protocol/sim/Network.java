package io.orrery.protocol.sim;

import static io.orrery.protocol.sim.Scheduler.MILLI;

/** The links between places. Each direction of each is cut or slowed by itself. */
final class Network {
  private static final int PLACES = Place.values().length;

  private static final class Link {
    int cuts;
    long extraDelay;
    long lastArrival;
  }

  private final Scheduler scheduler;
  private final long oneWay;
  private final Link[] links = new Link[PLACES * PLACES];
  private double mishapRate;

  Network(Scheduler scheduler, long roundTrip) {
    this.scheduler = scheduler;
    oneWay = roundTrip / 2;
    heal();
  }

  void send(Node from, Node to, Runnable delivery) {
    Link link = link(from.place, to.place);
    if (link.cuts > 0 || !to.up()) {
      return;
    }
    long delay = delay(from.place, to.place) + scheduler.between(MILLI / 10, MILLI);
    if (from.place != to.place && scheduler.chance(mishapRate)) {
      int mishap = scheduler.below(3);
      if (mishap != 0) {
        // Late, and so out of order.
        to.after(delay + scheduler.millis(0, scheduler.chance(0.2) ? 5_000 : 300), delivery);
      }
      if (mishap != 2) {
        return;
      }
    }
    link.lastArrival = Math.max(link.lastArrival, scheduler.now() + delay);
    to.after(link.lastArrival - scheduler.now(), delivery);
  }

  long delay(Place from, Place to) {
    return from == to ? 0 : oneWay + link(from, to).extraDelay;
  }

  /** Whether calls between two places get through, and are answered before they time out. */
  boolean connected(Place one, Place other) {
    return link(one, other).cuts == 0
        && link(other, one).cuts == 0
        && delay(one, other) + delay(other, one) < 600 * MILLI;
  }

  /** The share of messages between places that are lost, held back or repeated. */
  void mishapRate(double rate) {
    mishapRate = rate;
  }

  /** Returns what mends it. */
  Runnable cutOneWay(Place from, Place to) {
    Link link = link(from, to);
    link.cuts++;
    return () -> link.cuts--;
  }

  Runnable cut(Place one, Place other) {
    return both(cutOneWay(one, other), cutOneWay(other, one));
  }

  Runnable isolate(Place place) {
    Runnable mend = () -> {};
    for (Place other : Place.values()) {
      if (other != place) {
        mend = both(mend, cut(place, other));
      }
    }
    return mend;
  }

  Runnable slow(Place one, Place other, long eachWay) {
    return both(slowOneWay(one, other, eachWay), slowOneWay(other, one, eachWay));
  }

  void heal() {
    mishapRate = 0;
    for (int i = 0; i < links.length; i++) {
      links[i] = new Link();
    }
  }

  private Runnable slowOneWay(Place from, Place to, long delay) {
    Link link = link(from, to);
    link.extraDelay += delay;
    return () -> link.extraDelay -= delay;
  }

  private Link link(Place from, Place to) {
    return links[from.ordinal() * PLACES + to.ordinal()];
  }

  private static Runnable both(Runnable first, Runnable second) {
    return () -> {
      first.run();
      second.run();
    };
  }
}
