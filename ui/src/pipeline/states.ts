import { CircleCheck, CircleDot, CircleStop, CircleX, Scale } from "lucide-react";
import type { RunState } from "../api/generated";
import type { Status } from "../task/status";

export const RUN_STATES: Record<RunState, Status> = {
  running: { label: "Working", icon: CircleDot, tone: "blue" },
  finished: { label: "Finished", icon: CircleCheck, tone: "green" },
  halted: { label: "Halted", icon: Scale, tone: "grey" },
  broken: { label: "Broken", icon: CircleX, tone: "red" },
  stopped: { label: "Stopped", icon: CircleStop, tone: "grey" },
};
