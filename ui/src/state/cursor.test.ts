import { renderHook } from "@testing-library/react";
import { expect, test } from "vitest";
import { useCursor } from "./cursor";

test("the cursor stays on its item as others arrive, and moves to the next when it goes", () => {
  const { result, rerender } = renderHook((ids: string) => useCursor([...ids].map((id) => ({ id }))), {
    initialProps: "bc",
  });
  const seen = ["abc", "ac", "a", "", "z"].map((ids) => {
    rerender(ids);
    return result.current.current?.id;
  });
  expect(seen).toEqual(["b", "c", "a", undefined, "z"]);
});
