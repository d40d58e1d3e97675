import { CircleAlert, CircleCheck, CircleDashed } from "lucide-react";
import type { AgentInfo } from "../api/generated";
import { AgentProblem } from "../create/launch";
import { Prose, Refusal } from "../design/states";
import { useRead } from "../state/queries";

export function Agents() {
  const agents = useRead("agents", {});
  return (
    <section className="agents stack">
      <h2 className="label">Agents on this machine</h2>
      <Refusal error={agents.error} />
      <ul>
        {agents.data?.map((agent) => (
          <Agent key={agent.name} agent={agent} />
        ))}
      </ul>
    </section>
  );
}

function Agent({ agent }: { agent: AgentInfo }) {
  const { label, path, problem } = agent;
  if (!path) {
    return (
      <li>
        <details>
          <summary className="row">
            <CircleDashed data-tone="grey" />
            <span className="grow clip">{label}</span>
            <span className="muted small">
              Not found · <u>how to install</u>
            </span>
          </summary>
          <p className="muted small">
            <Prose text={problem?.hint ?? ""} />
          </p>
        </details>
      </li>
    );
  }
  return (
    <li>
      <div className="row">
        {problem ? <CircleAlert data-tone="amber" /> : <CircleCheck data-tone="green" />}
        <span className="agent-name clip">{label}</span>
        <span className="clip muted small" title={path}>
          {path}
        </span>
      </div>
      <AgentProblem agent={agent} />
    </li>
  );
}
