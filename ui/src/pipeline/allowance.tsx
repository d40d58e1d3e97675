// The budget and the deadline that the human gives a run.

import { useState } from "react";
import { Field, Input } from "../design/fields";

const isAmount = (text: string) => text.trim() === "" || (Number.isFinite(Number(text)) && Number(text) > 0);

export function useAllowance() {
  const [budget, setBudget] = useState("");
  const [minutes, setMinutes] = useState("");
  const values = { budget_usd: Number(budget) || undefined, deadline_s: Math.ceil(Number(minutes) * 60) || undefined };
  return { budget, setBudget, minutes, setMinutes, values, valid: isAmount(budget) && isAmount(minutes) };
}

/** `budget` and `deadline` say what an empty field means. */
type Props = { allowance: ReturnType<typeof useAllowance>; budget: string; deadline: string };

export const AllowanceFields = ({ allowance, budget, deadline }: Props) => (
  <>
    <div className="row">
      <Field label="Total budget, in dollars">
        <Input inputMode="decimal" placeholder={budget} value={allowance.budget} onText={allowance.setBudget} />
      </Field>
      <Field label="Deadline, in minutes from now">
        <Input inputMode="decimal" placeholder={deadline} value={allowance.minutes} onText={allowance.setMinutes} />
      </Field>
    </div>
    {!allowance.valid && (
      <p className="small" data-tone="amber" role="status">
        Give a number above 0, such as 2.5, or leave the field empty.
      </p>
    )}
  </>
);
