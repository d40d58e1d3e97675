import { expect, test } from "vitest";
import { addresses, hostIn } from "./addresses";

test("a name without a port is offered over HTTPS first, and loopback comes last", () => {
  expect(addresses(["desk.ts.net", "desk:8080"], 7500, null)).toEqual([
    "https://desk.ts.net",
    "http://desk.ts.net",
    "http://desk:8080",
    "https://desk:8080",
    "http://127.0.0.1:7500",
  ]);
});

test("the address of this page comes first, unless only this machine can use it", () => {
  expect(addresses(["a", "b"], null, "http://b")[0]).toBe("http://b");
  expect(addresses(["a"], null, "http://localhost:9000")[0]).toBe("https://a");
});

test("a pasted address gives its host", () => {
  expect(hostIn(" https://Desk.ts.net:8443/#key ")).toBe("desk.ts.net:8443");
});
