package io.orrery.query.function;

import static io.orrery.query.value.Atom.TRUE;
import static io.orrery.query.value.Atom.UNDEFINED;

import io.orrery.query.value.Num;
import io.orrery.query.value.Text;
import io.orrery.query.value.Value;
import java.util.Arrays;
import java.util.List;

/** The arguments of a call, already checked against the function's signature. */
final class Arguments {
  final CallSite site;
  private final Value[] values;

  Arguments(CallSite site, Value[] values) {
    this.site = site;
    this.values = values;
  }

  int size() {
    return values.length;
  }

  /** Undefined if it was left out. */
  Value get(int index) {
    return index < values.length ? values[index] : UNDEFINED;
  }

  List<Value> from(int index) {
    return Arrays.asList(values).subList(index, values.length);
  }

  String text(int index) {
    return ((Text) values[index]).value();
  }

  String text(int index, String otherwise) {
    return index < values.length ? text(index) : otherwise;
  }

  double number(int index) {
    return ((Num) values[index]).value();
  }

  long whole(int index) {
    return ((Num) values[index]).whole();
  }

  long whole(int index, long otherwise) {
    return index < values.length ? whole(index) : otherwise;
  }

  boolean flag(int index) {
    return get(index) == TRUE;
  }

  List<Value> elements(int index) {
    return values[index].elements();
  }
}
