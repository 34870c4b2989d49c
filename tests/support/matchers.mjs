// Tests the matchers of Jest or of Vitest. They share a global, so each needs a process of its own.
import assert from "node:assert/strict";
import { test } from "node:test";
import { DIFFERENT, EQUAL } from "./comparisons.mjs";

/** `isVerdict` tells a matcher's own failure from an error in making the comparison. */
export function testMatchers(expect, matchers, isVerdict) {
  for (const matcher of matchers) {
    test(`${matcher} compares dtypes, shapes and values`, () => {
      for (const [x, y] of EQUAL.map((make) => make())) expect(x)[matcher](y);
      for (const make of DIFFERENT) {
        for (const [x, y] of [make(), make().reverse()]) {
          assert.throws(() => expect(x)[matcher](y), isVerdict, String(make));
          expect(x).not[matcher](y);
        }
      }
    });
  }

  test("the matchers for parts of objects and lists compare them too", () => {
    const [[same, equal], [x, different]] = [EQUAL[0](), DIFFERENT[0]()];
    expect({ same, other: 1 }).toMatchObject({ same: equal });
    expect([same]).toContainEqual(equal);
    assert.throws(() => expect({ x }).toMatchObject({ x: different }), isVerdict);
    assert.throws(() => expect([x]).toContainEqual(different), isVerdict);
  });
}
