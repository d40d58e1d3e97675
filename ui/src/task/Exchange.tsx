import type { Sender } from "../api/generated";
import { Words } from "../design/Words";
import type { Answered } from "./exchanges";

const ANSWERS: Record<Sender, string> = {
  human: "Your answer",
  coordinator: "Its coordinator’s answer",
  coppice: "Coppice’s answer",
};

export const Exchange = ({ question, answer, isShared, by }: Answered) => (
  <div className="exchange">
    <p className="label">{isShared ? "Another task’s agent asked" : "The agent asked"}</p>
    <Words text={question} />
    <div className="exchange-answer">
      <p className="label">{answer === null ? "Not answered" : by === null ? "The answer" : ANSWERS[by]}</p>
      {answer !== null && <p className="verbatim">{answer}</p>}
    </div>
  </div>
);
