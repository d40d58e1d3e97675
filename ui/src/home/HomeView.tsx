import { House } from "lucide-react";
import { counts } from "../app/counts";
import { Empty } from "../design/states";
import { useOverview } from "../state/queries";

export function HomeView() {
  const { needYou, review } = counts(useOverview());
  return <Empty icon={House} title="Home" text={`${needYou} in the inbox, and ${review} to review.`} />;
}
