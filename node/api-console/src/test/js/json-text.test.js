import assert from "node:assert/strict";
import { test } from "node:test";
import { compact, members, pretty, without } from "../../main/web/js/json-text.js";

const ATOMS = [
  "0",
  "-0",
  "1.10",
  "1E+400",
  "12345678901234567890123",
  "true",
  "null",
  '""',
  '"\\\\"',
  '"\\u00e9 é"',
  '" {[,:\\"]} "',
];

/** Compact JSON, from a seed. */
function draw(seed) {
  const next = (bound) => {
    seed = (seed * 48271) % 2147483647;
    return seed % bound;
  };
  const several = (make) => Array.from({ length: next(4) }, make).join(",");
  const object = (depth) =>
    `{${several(() => `${['"2"', '"1"', '"a:"', '"__proto__"'][next(4)]}:${value(depth + 1)}`)}}`;
  const value = (depth) =>
    [() => ATOMS[next(ATOMS.length)], () => object(depth), () => `[${several(() => value(depth + 1))}]`][
      depth > 3 ? 0 : next(3)
    ]();
  return object(0);
}

test("laying out and taking apart change no token", () => {
  for (let seed = 1; seed <= 2000; seed++) {
    const json = draw(seed * 7919);
    assert.equal(compact(pretty(json)), json);
    assert.equal(without(pretty(json), []), json);
  }
});

test("the layout is the usual one", () => {
  const value = { a: [], b: {}, c: [1, { d: "}" }, [[]]] };
  assert.equal(pretty(JSON.stringify(value)), JSON.stringify(value, null, 2));
});

test("only an object's own members are found or left out", () => {
  assert.equal(without('{"_ts":1,"a":{"_ts":2},"b":"_ts"}', ["_ts"]), '{"a":{"_ts":2},"b":"_ts"}');
  assert.deepEqual(members('[{"a":1}]'), []);
});
