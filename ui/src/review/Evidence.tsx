// Whether a submission's tests prove its change.

import { CircleCheck, CircleHelp, CircleX, TriangleAlert } from "lucide-react";
import type { Evidence, NewTests, OldTests } from "../api/generated";
import { Prose } from "../design/states";
import type { Status } from "../task/status";

const NEW: Record<NewTests, Status> = {
  fail_without_change: { label: "Its new tests fail without its change", icon: CircleCheck, tone: "green" },
  pass_without_change: { label: "Its new tests pass without its change too", icon: TriangleAlert, tone: "amber" },
  do_not_build: {
    label: "Its new tests do not build without its change, which proves little",
    icon: CircleHelp,
    tone: "amber",
  },
  none: { label: "It adds no tests", icon: CircleHelp, tone: "grey" },
  unknown: { label: "Its new tests could not be judged", icon: CircleHelp, tone: "grey" },
};

const OLD: Record<OldTests, Status | null> = {
  pass: { label: "It changes tests, and the old ones still pass", icon: CircleCheck, tone: "green" },
  fail: { label: "It changes tests, and the old ones fail on its code", icon: CircleX, tone: "red" },
  unchanged: null,
  unknown: { label: "It changes tests, and the old ones could not be judged", icon: CircleHelp, tone: "amber" },
};

export const Line = ({ status: { label, icon: Icon, tone }, note }: { status: Status; note?: string | null }) => (
  <span className="row small">
    <Icon data-tone={tone} />
    <span className="figure">{label}</span>
    {note && (
      <span className="muted clip" title={note}>
        <Prose text={note} />
      </span>
    )}
  </span>
);

export const NoCheck = () => <Line status={{ label: "No check ran", icon: TriangleAlert, tone: "amber" }} />;

export function EvidenceLines({ evidence, onOpen }: { evidence: Evidence; onOpen(): void }) {
  const old = OLD[evidence.old_tests];
  return (
    <button type="button" title="Show the output of these runs" onClick={onOpen}>
      <Line status={NEW[evidence.new_tests]} note={evidence.new_tests === "unknown" ? evidence.note : null} />
      {old && <Line status={old} note={evidence.old_tests === "unknown" ? evidence.note : null} />}
    </button>
  );
}
