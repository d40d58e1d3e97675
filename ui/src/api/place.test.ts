import { expect, test } from "vitest";
import { locate, placeOf, placeOfMachine } from "./place";

test.each([null, "box", "a/b: 100%"])("a place on %s gives its machine and path back", (host) => {
  for (const repo of ["/srv/shop", "~/shop"]) expect(locate(placeOf(host, repo))).toEqual({ host, repo });
  expect(locate(placeOfMachine(host))).toEqual({ host, repo: null });
});
