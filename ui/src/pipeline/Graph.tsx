import "./pipeline.css";
import { type KeyboardEvent, useEffect, useRef, useState } from "react";
import type { EdgeKind, PipelineRun } from "../api/generated";
import { Pending } from "../design/states";
import { useOverview } from "../state/queries";
import { GraphNode } from "./GraphNode";
import { Jump } from "./Jump";
import type { Layout } from "./layout";
import { courseOf, type Shape } from "./shape";
import { useFit } from "./useFit";
import { useLayout } from "./useLayout";

const KINDS: Record<EdgeKind, string> = { success: "Passes", failure: "Fails", retry: "Retries on a keyword" };

type Props = { run: PipelineRun; onResume?(from: string): void };

export default function Graph(props: Props) {
  const { shape, layout, read } = useLayout(props.run);
  return layout ? <Drawing {...props} shape={shape} layout={layout} /> : <Pending read={read} what="the graph" />;
}

function Drawing({ run, onResume, shape, layout }: Props & { shape: Shape; layout: Layout }) {
  const { tasks } = useOverview();
  const { width, height, boxes, routes } = layout;
  const course = courseOf(run, shape, new Map(tasks.map((task) => [task.id, task])));

  const scroller = useRef<HTMLDivElement>(null);
  const scale = useFit(scroller, width);
  const [focused, setFocused] = useState<string>();
  const cursor = Math.max(
    0,
    shape.nodes.findIndex(({ key }) => key === (focused ?? course.at)),
  );
  const buttonAt = (index: number) => scroller.current?.querySelectorAll<HTMLElement>(".node-face")[index];

  // The view follows the run, unless the human is looking around in it.
  // biome-ignore lint/correctness/useExhaustiveDependencies: only a move of the run or a new layout scrolls
  useEffect(() => {
    if (scroller.current?.matches(":focus-within")) return;
    setFocused(undefined);
    const index = shape.nodes.findIndex(({ key }) => key === course.at);
    buttonAt(Math.max(0, index))?.scrollIntoView({ block: "center", inline: "center" });
  }, [course.at, shape, scale]);

  function onKeyDown(event: KeyboardEvent) {
    const [next, previous, last] = [cursor + 1, cursor - 1, shape.nodes.length - 1];
    const moves = { ArrowDown: next, ArrowRight: next, ArrowUp: previous, ArrowLeft: previous, Home: 0, End: last };
    if (!(event.key in moves)) return;
    event.preventDefault();
    buttonAt(moves[event.key as keyof typeof moves])?.focus();
  }

  const kinds = (Object.keys(KINDS) as EdgeKind[]).filter((kind) => shape.arrows.some((arrow) => arrow.kind === kind));
  return (
    <div className="pane graph">
      <div ref={scroller} className="scroll graph-scroll">
        <div className="graph-frame" style={{ width: width * scale, height: height * scale }}>
          <div className="graph-canvas" style={{ width, height, transform: `scale(${scale})` }}>
            <svg width={width} height={height} aria-hidden="true">
              {kinds.map((kind) => (
                <marker key={kind} id={`head-${kind}`} data-edge={kind} {...HEAD}>
                  <path d="M0,0L8,4L0,8z" />
                </marker>
              ))}
              {shape.arrows.map(({ key, kind }) => (
                <path
                  key={key}
                  className="edge"
                  data-edge={kind}
                  data-taken={run.progress ? course.taken.has(key) : undefined}
                  d={routes.get(key)?.path}
                  markerEnd={`url(#head-${kind})`}
                />
              ))}
            </svg>
            {shape.arrows.map(({ key, kind, label }) => {
              const { x, y } = routes.get(key)?.label ?? {};
              const style = { left: x, top: y };
              return (
                label && (
                  <span key={key} className="edge-label clip" data-edge={kind} title={label} style={style} aria-hidden>
                    {label}
                  </span>
                )
              );
            })}
            <ol aria-label="Steps" onKeyDown={onKeyDown}>
              {shape.nodes.map((node, index) =>
                node.kind === "jump" ? (
                  <Jump
                    key={node.key}
                    name={node.name}
                    box={boxes.get(node.key)}
                    tabIndex={index === cursor ? 0 : -1}
                    onFocus={() => setFocused(node.key)}
                    onFollow={() => buttonAt(shape.nodes.findIndex(({ key }) => key === node.target))?.focus()}
                  />
                ) : (
                  <GraphNode
                    key={node.key}
                    run={run}
                    node={node}
                    box={boxes.get(node.key)}
                    tasks={course.tasks.get(node.key) ?? []}
                    current={node.key === course.at}
                    tabIndex={index === cursor ? 0 : -1}
                    onFocus={() => setFocused(node.key)}
                    onResume={onResume}
                  />
                ),
              )}
            </ol>
          </div>
        </div>
      </div>
      <ul className="footer legend" aria-label="Kinds of arrow">
        {kinds.map((kind) => (
          <li key={kind} className="row">
            <svg width={26} height={8} aria-hidden="true">
              <path className="edge" data-edge={kind} d="M1,4H25" />
            </svg>
            {KINDS[kind]}
          </li>
        ))}
        {run.progress && <li className="muted">Bold arrows were followed</li>}
      </ul>
    </div>
  );
}

const HEAD = { markerUnits: "userSpaceOnUse", markerWidth: 8, markerHeight: 8, refX: 7, refY: 4, orient: "auto" };
