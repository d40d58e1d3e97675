import { expect, test } from "vitest";
import { columnsFor } from "./columns";

test("tiles stay wide until more columns are needed to show them all", () => {
  const counts = [1, 4, 7, 13, 40];
  expect(counts.map((count) => columnsFor(count, { width: 1620, height: 1020 }))).toEqual([1, 2, 2, 3, 4]);
  expect(counts.map((count) => columnsFor(count, { width: 730, height: 650 }))).toEqual([1, 1, 2, 2, 2]);
});
