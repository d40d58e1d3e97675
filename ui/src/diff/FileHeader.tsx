import {
  ChevronDown,
  ChevronRight,
  Square,
  SquareArrowRight,
  SquareCheck,
  SquareDot,
  SquareMinus,
  SquarePlus,
  UnfoldVertical,
} from "lucide-react";
import type { FileChange } from "../api/generated";
import { BINDINGS, spell } from "../commands/keys";
import { Button, IconButton } from "../design/Button";
import { LineCounts, plural } from "../design/figures";
import { Marked } from "./Marked";
import { nameOf } from "./rows";
import type { Match } from "./search";
import { hasGaps } from "./useBodies";
import type { Reading } from "./useReading";

const MARKS = {
  added: [SquarePlus, "green"],
  modified: [SquareDot, "amber"],
  deleted: [SquareMinus, "red"],
  renamed: [SquareArrowRight, "blue"],
} as const;

export function FileIcon({ file }: { file: FileChange }) {
  const [Icon, tone] = MARKS[file.status];
  return <Icon data-tone={tone} role="img" aria-label={file.status} />;
}

type Props = { file: FileChange; reading: Reading; pattern?: RegExp; match?: Match };

export function FileHeader({ file, reading, pattern, match }: Props) {
  const folded = reading.isFolded(file);
  const name = nameOf(file);
  return (
    <div className="diff-file row" data-current={file.path === reading.cursor?.path}>
      <IconButton
        icon={folded ? ChevronRight : ChevronDown}
        label={`${folded ? "Unfold" : "Fold"} ${file.path}`}
        aria-expanded={!folded}
        onClick={() => reading.fold(file)}
      />
      <FileIcon file={file} />
      <span className="diff-path mono clip" title={name}>
        <bdi>
          <Marked tokens={[{ text: name }]} pattern={pattern} current={match?.start} />
        </bdi>
      </span>
      {file.tests_removed > 0 && (
        <span className="tag" data-tone="red">
          {plural(file.tests_removed, "test")} removed
        </span>
      )}
      {file.generated && <span className="tag">Generated</span>}
      <span className="grow" />
      {file.binary ? (
        <span className="tag">Binary</span>
      ) : (
        file.additions + file.deletions > 0 && <LineCounts {...file} />
      )}
      {hasGaps(file) && !folded && (
        <IconButton
          icon={UnfoldVertical}
          label={`Whole file, or changes only (${spell(BINDINGS.whole)})`}
          onClick={() => reading.toggleWhole(file)}
        />
      )}
      {reading.reviewing && (
        <Button
          kind="quiet"
          icon={file.viewed ? SquareCheck : Square}
          role="checkbox"
          aria-checked={file.viewed}
          aria-label={`Viewed ${file.path}`}
          title={`Viewed (${spell(BINDINGS.viewed)})`}
          onClick={() => reading.mark(file)}
        >
          Viewed
        </Button>
      )}
    </div>
  );
}
