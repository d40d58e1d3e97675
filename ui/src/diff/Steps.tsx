// A button for each of the keys that move through a diff.

import {
  ArrowDown,
  ArrowUp,
  ArrowUpToLine,
  ChevronsDown,
  ChevronsUp,
  type LucideIcon,
  MessageSquare,
  MessageSquarePlus,
  Search,
} from "lucide-react";
import { spell } from "../commands/keys";
import type { Command } from "../commands/registry";
import { Button, IconButton } from "../design/Button";
import { plural } from "../design/figures";
import type { DiffCommands } from "./useDiffKeys";

const titleOf = (command: Command) => (spell(command) ? `${command.label} (${spell(command)})` : command.label);

const Step = ({ icon, command }: { icon: LucideIcon; command: Command }) =>
  command.when !== false && <IconButton icon={icon} label={titleOf(command)} onClick={command.run} />;

export function Steps({ commands, comments }: { commands: DiffCommands; comments: number }) {
  return (
    <>
      {comments > 0 && (
        <Button
          kind="quiet"
          icon={MessageSquare}
          aria-label={`${plural(comments, "comment")}: go to the next`}
          title={titleOf(commands.nextComment)}
          onClick={commands.nextComment.run}
        >
          {comments}
        </Button>
      )}
      <span className="diff-leaps">
        <Step icon={ArrowUpToLine} command={commands.summary} />
        <Step icon={ChevronsUp} command={commands.previousFile} />
        <Step icon={ChevronsDown} command={commands.nextFile} />
      </span>
      <Step icon={ArrowUp} command={commands.previousChange} />
      <Step icon={ArrowDown} command={commands.nextChange} />
      <Step icon={MessageSquarePlus} command={commands.comment} />
      <Step icon={Search} command={commands.find} />
    </>
  );
}
