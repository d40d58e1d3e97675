import assert from "node:assert/strict";
import test from "node:test";
import { receipt } from "../src/receipt.js";

test("a receipt shows the total", () => {
  assert.equal(receipt([{ cents: 300 }, { cents: 150 }]), "Total: $4.50");
});
