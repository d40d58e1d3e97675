// Lets the MCP conformance suite load on Node 20. It imports `fs.globSync`, which came in Node 22,
// for a command that these tests do not run.

import { register } from "node:module";
import { isMainThread } from "node:worker_threads";

if (isMainThread) register(import.meta.url);

export function resolve(specifier, context, next) {
  if (specifier !== "fs" || !context.parentURL?.includes("/conformance/dist/")) return next(specifier, context);
  return {
    url: "data:text/javascript,export * from 'node:fs'; export const globSync = undefined;",
    shortCircuit: true,
  };
}
