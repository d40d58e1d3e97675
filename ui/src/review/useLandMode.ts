import { useRead } from "../state/queries";

/** How approved work reaches `target`, if the project says. */
export function useLandMode(target: string) {
  const settings = useRead("settings", { target }).data;
  return settings?.project.land ?? settings?.repository.land;
}
