// Laying out is the slow part of drawing a pipeline, and a run's shape never changes as it goes.

import { useQuery } from "@tanstack/react-query";
import { useMemo } from "react";
import type { PipelineRun } from "../api/generated";
import { type Layout, place } from "./layout";
import { type Shape, shapeOf } from "./shape";

/** A larger one would hold the window up, so a worker lays it out. */
const MOST_AT_ONCE = 60;

function placeApart(shape: Shape) {
  const worker = new Worker(new URL("./layout.worker.ts", import.meta.url), { type: "module" });
  worker.postMessage(shape);
  return new Promise<Layout>((resolve, reject) => {
    worker.onmessage = ({ data }: MessageEvent<Layout>) => resolve(data);
    worker.onerror = ({ message }) => reject(new Error(message));
  }).finally(() => worker.terminate());
}

export function useLayout(run: PipelineRun) {
  const outline = JSON.stringify(shapeOf(run));
  const shape = useMemo((): Shape => JSON.parse(outline), [outline]);
  const isSmall = shape.nodes.length <= MOST_AT_ONCE;
  const small = useMemo(() => (isSmall ? place(shape) : undefined), [shape, isSmall]);
  const read = useQuery({
    queryKey: ["layout", outline],
    queryFn: () => placeApart(shape),
    enabled: !isSmall,
    staleTime: "static",
  });
  return { shape, layout: small ?? read.data, read };
}
