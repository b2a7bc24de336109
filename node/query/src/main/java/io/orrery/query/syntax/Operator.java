package io.orrery.query.syntax;

/** The comments give the operands where they are not obvious. */
public enum Operator {
  /** An object or array, and a name or index. */
  MEMBER(""),
  /** Any number of elements. */
  ARRAY(""),
  /** Names and values in turn. */
  OBJECT(""),
  CONDITIONAL(""),
  /** A value, then the list. */
  IN("IN"),
  BETWEEN("BETWEEN"),
  /** A value, a pattern and perhaps an escape character. */
  LIKE("LIKE"),
  NOT("NOT"),
  NEGATE("-"),
  IDENTITY("+"),
  COMPLEMENT("~"),
  /** Two or more, as for OR and COALESCE. */
  AND("AND"),
  OR("OR"),
  COALESCE("??"),
  EQUAL("="),
  NOT_EQUAL("!="),
  LESS("<"),
  AT_MOST("<="),
  GREATER(">"),
  AT_LEAST(">="),
  ADD("+"),
  SUBTRACT("-"),
  MULTIPLY("*"),
  DIVIDE("/"),
  REMAINDER("%"),
  CONCATENATE("||"),
  BIT_AND("&"),
  BIT_OR("|"),
  BIT_XOR("^"),
  SHIFT_LEFT("<<"),
  SHIFT_RIGHT(">>"),
  SHIFT_RIGHT_UNSIGNED(">>>");

  final String symbol;

  Operator(String symbol) {
    this.symbol = symbol;
  }

  static Operator binary(String symbol) {
    for (Operator operator : values()) {
      if (operator.compareTo(EQUAL) >= 0 && operator.symbol.equals(symbol)) {
        return operator;
      }
    }
    return NOT_EQUAL;
  }
}
