package io.orrery.query.function;

import static io.orrery.model.OrreryException.badRequest;

import io.orrery.model.OrreryException;
import io.orrery.query.value.Num;
import io.orrery.query.value.Text;
import io.orrery.query.value.Value;
import java.util.ArrayList;
import java.util.List;

/**
 * A GeoJSON geometry: its points, its lines, and its polygons as lists of rings.
 *
 * @param problem why it is not valid, or empty
 */
record Shape(
    List<Point> points, List<List<Point>> lines, List<List<List<Point>>> polygons, String problem) {
  /** On WGS-84, x is the longitude and y the latitude. */
  record Point(double x, double y) {}

  private static final int LEAST_RING = 4;

  static Shape of(Value geoJson, boolean planar) {
    Shape shape = new Shape(new ArrayList<>(), new ArrayList<>(), new ArrayList<>(), "");
    String type = geoJson.get("type") instanceof Text name ? name.value() : "";
    Value coordinates = geoJson.get("coordinates");
    try {
      for (Value part : type.startsWith("Multi") ? atLeast(1, coordinates) : List.of(coordinates)) {
        switch (type) {
          case "Point", "MultiPoint" -> shape.points.add(point(part, planar));
          case "LineString", "MultiLineString" -> shape.lines.add(line(2, part, planar));
          case "Polygon", "MultiPolygon" ->
              shape.polygons.add(
                  atLeast(1, part).stream().map(ring -> ring(ring, planar)).toList());
          default -> throw badRequest("The type of the geometry is missing or not supported.");
        }
      }
      return shape;
    } catch (OrreryException e) {
      return new Shape(List.of(), List.of(), List.of(), e.getMessage());
    }
  }

  /** Every line and ring, and each point as a chain of one. */
  List<List<Point>> chains() {
    List<List<Point>> chains = new ArrayList<>(lines);
    points.forEach(point -> chains.add(List.of(point)));
    polygons.forEach(chains::addAll);
    return chains;
  }

  private static List<Point> ring(Value positions, boolean planar) {
    List<Point> ring = line(LEAST_RING, positions, planar);
    if (!ring.get(0).equals(ring.get(ring.size() - 1))) {
      throw badRequest("Each ring of a polygon must end at the point where it starts.");
    }
    return ring;
  }

  private static List<Point> line(int least, Value positions, boolean planar) {
    return atLeast(least, positions).stream().map(position -> point(position, planar)).toList();
  }

  private static Point point(Value position, boolean planar) {
    if (!(position.at(0) instanceof Num x)
        || !(position.at(1) instanceof Num y)
        || !Double.isFinite(x.value() + y.value())) {
      throw badRequest("A position must be an array of at least two numbers.");
    }
    if (!planar && Math.abs(y.value()) > 90) {
      throw badRequest("Latitude values must be between -90 and 90 degrees.");
    }
    if (!planar && Math.abs(x.value()) > 180) {
      throw badRequest("Longitude values must be between -180 and 180 degrees.");
    }
    return new Point(x.value(), y.value());
  }

  private static List<Value> atLeast(int least, Value array) {
    if (array.elements().size() < least) {
      throw badRequest("The coordinates need an array of at least " + least + " element(s) here.");
    }
    return array.elements();
  }
}
