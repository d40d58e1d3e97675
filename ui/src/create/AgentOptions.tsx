import type { AgentInfo } from "../api/generated";

/** The choices of a `Select` of agents. */
export const AgentOptions = ({ agents }: { agents: AgentInfo[] }) =>
  agents.map(({ name, label }) => (
    <option key={name} value={name}>
      {label}
    </option>
  ));
