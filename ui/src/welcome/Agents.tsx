import { CircleAlert, CircleCheck, CircleDashed } from "lucide-react";
import { AgentProblem } from "../create/launch";
import { Refusal } from "../design/states";
import { useRead } from "../state/queries";

export function Agents() {
  const agents = useRead("agents", {});
  return (
    <section className="agents stack">
      <h2 className="label">Agents on this machine</h2>
      <Refusal error={agents.error} />
      <ul>
        {agents.data?.map((agent) => (
          <li key={agent.name}>
            <div className="row">
              {!agent.path ? (
                <CircleDashed data-tone="grey" />
              ) : agent.problem ? (
                <CircleAlert data-tone="amber" />
              ) : (
                <CircleCheck data-tone="green" />
              )}
              <span className="agent-name clip">{agent.label}</span>
              <span className="grow clip muted small" title={agent.path ?? agent.problem?.hint}>
                {agent.path ?? `Not found. ${agent.problem?.hint ?? ""}`}
              </span>
            </div>
            {agent.path && <AgentProblem agent={agent} />}
          </li>
        ))}
      </ul>
    </section>
  );
}
