import { CornerDownRight } from "lucide-react";
import type { Box } from "./layout";

type Props = { name: string; box: Box | undefined; tabIndex: number; onFocus(): void; onFollow(): void };

/** Stands in for a step that is too far away to draw an arrow to. */
export const Jump = ({ name, box, tabIndex, onFocus, onFollow }: Props) => (
  <li className="node" data-kind="jump" style={box} onFocus={onFocus}>
    <button
      type="button"
      className="node-face"
      tabIndex={tabIndex}
      aria-disabled={false}
      title={name}
      onClick={onFollow}
    >
      <span className="row small">
        <CornerDownRight data-tone="grey" />
        <span className="clip">Go to {name}</span>
      </span>
    </button>
  </li>
);
