package io.orrery.query.index;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Longitudes and latitudes, in degrees, that enclose something on WGS-84. */
public record GeoBox(double west, double south, double east, double north) {
  public static final GeoBox WORLD = new GeoBox(-180, -90, 180, 90);

  /** A degree of latitude is shortest at the equator, and none of longitude is shorter there. */
  private static final double LEAST_METERS_PER_DEGREE = 110_500;

  /** Encloses a GeoJSON geometry, whose edges may be geodesics. Empty if it has no position. */
  public static Optional<GeoBox> of(JsonNode geometry) {
    List<GeoBox> points = new ArrayList<>();
    collect(geometry.path("coordinates"), points);
    String type = geometry.path("type").asText();
    return points.stream()
        .reduce(GeoBox::union)
        .map(box -> type.equals("Point") ? box : box.withCurvedEdges())
        .map(box -> windsClockwise(geometry.path("coordinates"), type) ? WORLD : box);
  }

  /** Also encloses everything within a distance of this box. */
  public GeoBox widen(double meters) {
    double degrees = Math.max(0, meters) / LEAST_METERS_PER_DEGREE;
    double low = Math.max(-90, south - degrees);
    double high = Math.min(90, north + degrees);
    double sideways = degrees / Math.cos(Math.toRadians(Math.max(-low, high)));
    return west - sideways < -180 || east + sideways > 180
        ? new GeoBox(-180, low, 180, high)
        : new GeoBox(west - sideways, low, east + sideways, high);
  }

  private GeoBox union(GeoBox other) {
    return new GeoBox(
        Math.min(west, other.west),
        Math.min(south, other.south),
        Math.max(east, other.east),
        Math.max(north, other.north));
  }

  // An edge bows towards the pole. One that spans half the globe may cross the antimeridian.
  private GeoBox withCurvedEdges() {
    if (east - west >= 170) {
      return WORLD;
    }
    double bow = Math.cos(Math.toRadians(east - west) * 0.51);
    return new GeoBox(
        west, south < 0 ? bowed(south, bow) : south, east, north > 0 ? bowed(north, bow) : north);
  }

  private static double bowed(double latitude, double bow) {
    return Math.toDegrees(Math.atan(Math.tan(Math.toRadians(latitude)) / bow));
  }

  /** A polygon whose outer ring runs clockwise stands for everything outside that ring. */
  private static boolean windsClockwise(JsonNode coordinates, String type) {
    if (type.equals("MultiPolygon")) {
      return coordinates.valueStream().anyMatch(polygon -> windsClockwise(polygon, "Polygon"));
    }
    JsonNode ring = coordinates.path(0);
    double area = 0;
    for (int i = 1; type.equals("Polygon") && i < ring.size(); i++) {
      JsonNode from = ring.path(i - 1);
      JsonNode to = ring.path(i);
      area +=
          (to.path(0).asDouble() - from.path(0).asDouble())
              * (to.path(1).asDouble() + from.path(1).asDouble());
    }
    return area > 0;
  }

  private static void collect(JsonNode coordinates, List<GeoBox> points) {
    if (coordinates.path(0).isNumber() && coordinates.path(1).isNumber()) {
      double longitude = Math.max(-180, Math.min(180, coordinates.get(0).asDouble()));
      double latitude = Math.max(-90, Math.min(90, coordinates.get(1).asDouble()));
      points.add(new GeoBox(longitude, latitude, longitude, latitude));
    } else if (coordinates.isArray()) {
      coordinates.forEach(inner -> collect(inner, points));
    }
  }
}
