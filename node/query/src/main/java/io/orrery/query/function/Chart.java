package io.orrery.query.function;

import io.orrery.query.QueryLimits;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.locationtech.jts.algorithm.Orientation;
import org.locationtech.jts.geom.Coordinate;
import org.locationtech.jts.geom.Envelope;
import org.locationtech.jts.geom.Geometry;
import org.locationtech.jts.geom.GeometryFactory;
import org.locationtech.jts.geom.LinearRing;
import org.locationtech.jts.geom.Polygon;
import org.locationtech.jts.math.Vector3D;

/**
 * Draws shapes on a plane, where JTS can relate them. Shapes that share a hemisphere are projected
 * from the Earth's centre, which keeps edges straight. Others are projected stereographically, with
 * their edges cut into short pieces.
 */
final class Chart {
  private static final GeometryFactory FACTORY = new GeometryFactory();
  private static final double HORIZON = 0.01;
  private static final double PIECE_RADIANS = 0.005;
  private static final double FAR = 1e10;

  private final boolean planar;
  private final Vector3D centre;
  private final Vector3D east;
  private final Vector3D north;
  private final boolean straight;

  /** The chart is centred on the first shape, and must also fit the other. */
  Chart(boolean planar, Shape main, Shape other) {
    this.planar = planar;
    Vector3D sum = vertices(main).reduce(new Vector3D(1e-9, 2e-9, 3e-9), Vector3D::add);
    centre = sum.normalize();
    east = Earth.heading(centre, centre);
    north = Earth.cross(centre, east);
    straight =
        Stream.concat(vertices(main), vertices(other))
            .allMatch(vertex -> vertex.dot(centre) > HORIZON);
  }

  Geometry draw(Shape shape) {
    List<Geometry> parts = new ArrayList<>();
    shape.points().forEach(point -> parts.add(FACTORY.createPoint(chain(List.of(point))[0])));
    shape.lines().forEach(line -> parts.add(FACTORY.createLineString(chain(line))));
    shape.polygons().forEach(rings -> parts.add(polygon(rings)));
    return FACTORY.buildGeometry(parts);
  }

  private Polygon polygon(List<List<Shape.Point>> rings) {
    List<LinearRing> drawn = new ArrayList<>();
    rings.forEach(ring -> drawn.add(FACTORY.createLinearRing(chain(ring))));
    // On the globe, a clockwise ring encloses everything else.
    boolean inverse = !planar && !Orientation.isCCWArea(drawn.get(0).getCoordinates());
    LinearRing shell =
        inverse
            ? ((Polygon) FACTORY.toGeometry(new Envelope(-FAR, FAR, -FAR, FAR))).getExteriorRing()
            : drawn.remove(0);
    return FACTORY.createPolygon(shell, drawn.toArray(LinearRing[]::new));
  }

  private Coordinate[] chain(List<Shape.Point> points) {
    if (planar) {
      return points.stream()
          .map(point -> new Coordinate(point.x(), point.y()))
          .toArray(Coordinate[]::new);
    }
    List<Coordinate> chain = new ArrayList<>();
    Vector3D last = Earth.onSphere(points.get(0));
    for (Shape.Point point : points) {
      Vector3D next = Earth.onSphere(point);
      int pieces = straight ? 0 : (int) (Earth.angle(last, next) / PIECE_RADIANS);
      for (int i = 1; i < pieces; i++) {
        chain.add(
            project(
                Earth.travel(
                    last, Earth.heading(last, next), Earth.angle(last, next) * i / pieces)));
      }
      QueryLimits.checkValueSize(32L * chain.size());
      chain.add(project(next));
      last = next;
    }
    return chain.toArray(Coordinate[]::new);
  }

  private Coordinate project(Vector3D point) {
    double depth = point.dot(centre) + (straight ? 0 : 1);
    return depth < 1e-15
        ? new Coordinate(FAR / 2, 0)
        : new Coordinate(point.dot(east) / depth, point.dot(north) / depth);
  }

  private static Stream<Vector3D> vertices(Shape shape) {
    return shape.chains().stream().flatMap(List::stream).map(Earth::onSphere);
  }
}
