import { expect, test } from "vitest";
import { readMounts, writeMounts } from "./mounts";

test("mounts survive being written on one line, and are read-only unless they say so", () => {
  const mounts = [
    { host_path: "/my data" },
    { host_path: "/a:b", readonly: false },
    { host_path: "~/cache", container_path: "/cache", readonly: false },
  ];
  expect(readMounts(writeMounts(mounts))).toEqual(mounts);
  expect(readMounts("/a:/b:ro")).toEqual([{ host_path: "/a", container_path: "/b" }]);
});
