package io.orrery.query.function;

import java.util.List;
import org.locationtech.jts.math.Vector3D;

/**
 * Measures on WGS-84. As in Azure, an edge lies in a plane through the Earth's centre. Squashing
 * the ellipsoid into a unit sphere turns those edges into great circles.
 */
final class Earth {
  private static final double RADIUS = 6_378_137;
  private static final double SQUASH = 1 - 1 / 298.257223563;
  private static final double ECCENTRICITY_SQUARED = 1 - SQUASH * SQUASH;
  private static final double RADIANS_PER_STEP = 0.02;

  private Earth() {}

  static Vector3D onSphere(Shape.Point point) {
    double longitude = Math.toRadians(point.x());
    double latitude = Math.toRadians(point.y());
    double across = Math.cos(latitude);
    return new Vector3D(
            across * Math.cos(longitude), across * Math.sin(longitude), SQUASH * Math.sin(latitude))
        .normalize();
  }

  static Vector3D cross(Vector3D a, Vector3D b) {
    return new Vector3D(
        a.getY() * b.getZ() - a.getZ() * b.getY(),
        a.getZ() * b.getX() - a.getX() * b.getZ(),
        a.getX() * b.getY() - a.getY() * b.getX());
  }

  static double angle(Vector3D a, Vector3D b) {
    return Math.atan2(cross(a, b).length(), a.dot(b));
  }

  /** The direction in which the way from one point to another sets out. */
  static Vector3D heading(Vector3D from, Vector3D to) {
    Vector3D axis = cross(from, to);
    if (axis.length() < 1e-15) {
      // Between opposite points any way will do.
      axis =
          cross(from, Math.abs(from.getZ()) < 0.9 ? new Vector3D(0, 0, 1) : new Vector3D(1, 0, 0));
    }
    return cross(axis, from).normalize();
  }

  static Vector3D travel(Vector3D from, Vector3D heading, double angle) {
    return from.divide(1 / Math.cos(angle)).add(heading.divide(1 / Math.sin(angle)));
  }

  /** The length of an edge, by Simpson's rule. */
  static double meters(Vector3D from, Vector3D to) {
    double angle = angle(from, to);
    double rise = heading(from, to).getZ();
    int steps = 2 * (1 + (int) (angle / RADIANS_PER_STEP));
    double sum = 0;
    for (int i = 0; i <= steps; i++) {
      double at = angle * i / steps;
      double vertical = rise * Math.cos(at) - from.getZ() * Math.sin(at);
      sum +=
          (i == 0 || i == steps ? 1 : 2 + 2 * (i % 2))
              * Math.sqrt(1 - ECCENTRICITY_SQUARED * vertical * vertical);
    }
    return RADIUS * sum * angle / steps / 3;
  }

  /** The least distance from a vertex of one shape to an edge or point of the other. */
  static double metersFromVertices(Shape vertices, Shape edges) {
    List<Vector3D> points =
        vertices.chains().stream().flatMap(List::stream).map(Earth::onSphere).toList();
    double least = Double.POSITIVE_INFINITY;
    for (List<Shape.Point> chain : edges.chains()) {
      for (int i = Math.min(1, chain.size() - 1); i < chain.size(); i++) {
        Vector3D start = onSphere(chain.get(Math.max(0, i - 1)));
        Vector3D end = onSphere(chain.get(i));
        for (Vector3D point : points) {
          Vector3D nearest = nearest(point, start, end);
          if (angle(point, nearest) * RADIUS * SQUASH < least) {
            least = Math.min(least, meters(point, nearest));
          }
        }
      }
    }
    return least;
  }

  /** What lies to the left of the outer ring, less the holes. */
  static double squareMeters(List<List<Shape.Point>> rings) {
    double outer = excess(rings.get(0));
    double area = outer < 0 ? 4 * Math.PI + outer : outer;
    for (List<Shape.Point> hole : rings.subList(1, rings.size())) {
      area -= Math.abs(excess(hole));
    }
    return area * RADIUS * RADIUS * zone(1) / 2;
  }

  private static Vector3D nearest(Vector3D point, Vector3D start, Vector3D end) {
    Vector3D heading = heading(start, end);
    double along = Math.atan2(point.dot(heading), point.dot(start));
    if (along > 0 && along < angle(start, end)) {
      return travel(start, heading, along);
    }
    return angle(point, start) < angle(point, end) ? start : end;
  }

  /** The signed area of a ring on the unit sphere that keeps the ellipsoid's areas. */
  private static double excess(List<Shape.Point> ring) {
    List<Vector3D> points = ring.stream().map(Earth::onEqualAreaSphere).toList();
    Vector3D a = points.get(0);
    double excess = 0;
    for (int i = 2; i < points.size(); i++) {
      Vector3D b = points.get(i - 1);
      Vector3D c = points.get(i);
      excess += 2 * Math.atan2(a.dot(cross(b, c)), 1 + a.dot(b) + b.dot(c) + c.dot(a));
    }
    return excess;
  }

  private static Vector3D onEqualAreaSphere(Shape.Point point) {
    double z = zone(Math.sin(Math.toRadians(point.y()))) / zone(1);
    double across = Math.sqrt(Math.max(0, 1 - z * z));
    double longitude = Math.toRadians(point.x());
    return new Vector3D(across * Math.cos(longitude), across * Math.sin(longitude), z);
  }

  /** In proportion to the area between the equator and the latitude with this sine. */
  private static double zone(double sine) {
    double e = Math.sqrt(ECCENTRICITY_SQUARED);
    return (1 - ECCENTRICITY_SQUARED)
        * (sine / (1 - ECCENTRICITY_SQUARED * sine * sine)
            + Math.log((1 + e * sine) / (1 - e * sine)) / (2 * e));
  }
}
