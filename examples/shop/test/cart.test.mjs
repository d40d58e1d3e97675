import assert from "node:assert/strict";
import { test } from "node:test";
import { total } from "../src/cart.mjs";

test("a cart adds up its lines", () => {
  assert.equal(total([{ cents: 250, count: 2 }]), 500);
});
