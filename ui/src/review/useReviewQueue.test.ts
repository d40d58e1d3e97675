import { act, renderHook } from "@testing-library/react";
import { expect, test } from "vitest";
import { task } from "../testing/fixtures";
import { useReviewQueue } from "./useReviewQueue";

const useQueue = ([ids = "", order = ""]: string[]) =>
  useReviewQueue(
    [...ids].map((id) => task(id, { state: "review" })),
    [...order],
  );

test("a suggested order rearranges only what comes after the current task", () => {
  const { result, rerender } = renderHook(useQueue, { initialProps: ["abcd"] });
  const seen = () => [result.current.waiting.map(({ id }) => id).join(""), result.current.cursor.current?.id];

  rerender(["abcde", "dcba"]);
  expect(seen()).toEqual(["adcbe", "a"]);
  act(() => void result.current.cursor.moveTo(1));
  rerender(["abcde", "ebcda"]);
  expect(seen()).toEqual(["adebc", "d"]);
  rerender(["abce", "ebcda"]);
  expect(seen()).toEqual(["aebc", "e"]);
});
