package io.orrery.query.function;

import static io.orrery.query.value.Atom.UNDEFINED;

import io.orrery.query.value.Atom;
import io.orrery.query.value.JsonObject;
import io.orrery.query.value.Num;
import io.orrery.query.value.Text;
import io.orrery.query.value.Value;
import java.util.List;
import org.locationtech.jts.operation.relateng.RelateNG;
import org.locationtech.jts.operation.relateng.RelatePredicate;
import org.locationtech.jts.operation.relateng.TopologyPredicate;

/** Functions of GeoJSON geometries. One that is malformed gives undefined. */
final class SpatialFunctions {
  private SpatialFunctions() {}

  static void define(Functions functions) {
    functions.add("ST_ISVALID", "o", a -> Atom.of(problem(a).isEmpty()));
    functions.add(
        "ST_ISVALIDDETAILED",
        "o",
        a -> {
          String problem = problem(a);
          return JsonObject.of(
              List.of("valid", "reason"),
              List.of(
                  Atom.of(problem.isEmpty()), problem.isEmpty() ? UNDEFINED : new Text(problem)));
        });
    add(functions, "ST_AREA", "o", SpatialFunctions::area);
    add(functions, "ST_DISTANCE", "oo", SpatialFunctions::distance);
    add(functions, "ST_INTERSECTS", "oo", a -> Atom.of(relates(a, RelatePredicate.intersects())));
    add(functions, "ST_WITHIN", "oo", a -> Atom.of(relates(a, RelatePredicate.within())));
  }

  private static void add(Functions functions, String name, String signature, BuiltIn.Body body) {
    functions.add(
        name,
        signature,
        a ->
            shape(a, 0).problem().isEmpty() && shape(a, a.size() - 1).problem().isEmpty()
                ? body.apply(a)
                : UNDEFINED);
  }

  private static Shape shape(Arguments a, int index) {
    return a.site.prepared(
        index, a.get(index), Shape.class, geoJson -> Shape.of(geoJson, planar(a)));
  }

  private static boolean planar(Arguments a) {
    return a.site.environment.planar();
  }

  private static String problem(Arguments a) {
    Shape shape = shape(a, 0);
    if (!shape.problem().isEmpty() || new Chart(planar(a), shape, shape).draw(shape).isValid()) {
      return shape.problem();
    }
    return "The edges of the geometry cross, or its rings do not nest.";
  }

  private static boolean relates(Arguments a, TopologyPredicate predicate) {
    Shape first = shape(a, 0);
    Shape second = shape(a, 1);
    Chart chart =
        second.polygons().isEmpty()
            ? new Chart(planar(a), first, second)
            : new Chart(planar(a), second, first);
    return RelateNG.relate(chart.draw(first), chart.draw(second), predicate);
  }

  private static Value distance(Arguments a) {
    Shape first = shape(a, 0);
    Shape second = shape(a, 1);
    if (planar(a)) {
      Chart chart = new Chart(true, first, second);
      return Num.of(chart.draw(first).distance(chart.draw(second)));
    }
    if (first.points().size() == 1 && second.points().size() == 1) {
      return Num.of(
          Earth.meters(
              Earth.onSphere(first.points().get(0)), Earth.onSphere(second.points().get(0))));
    }
    return relates(a, RelatePredicate.intersects())
        ? Num.of(0)
        : Num.of(
            Math.min(
                Earth.metersFromVertices(first, second), Earth.metersFromVertices(second, first)));
  }

  private static Value area(Arguments a) {
    Shape shape = shape(a, 0);
    return Num.of(
        planar(a)
            ? new Chart(true, shape, shape).draw(shape).getArea()
            : shape.polygons().stream().mapToDouble(Earth::squareMeters).sum());
  }
}
