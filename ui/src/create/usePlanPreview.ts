// What an import would do. Starting it sends only what has just been previewed.

import { keepPreviousData } from "@tanstack/react-query";
import { useEffect, useMemo, useState } from "react";
import type { PlanPreview, Split } from "../api/generated";
import { request as ask, complain, useRead } from "../state/queries";
import { plansToRun } from "./planFiles";
import { chooseAmong, type Ticked } from "./ticking";

const PREVIEW_AFTER_MS = 200;

function useDebounced(value: string) {
  const [settled, setSettled] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(value), PREVIEW_AFTER_MS);
    return () => clearTimeout(timer);
  }, [value]);
  return settled;
}

const outcome = (preview?: PlanPreview) => JSON.stringify(plansToRun(preview).map(({ path, after }) => [path, after]));

export function usePlanPreview(typedFolder: string, typedTemplate: string, split?: Split) {
  const folder = useDebounced(typedFolder);
  const template = useDebounced(typedTemplate);
  const [namedIn, setNamedIn] = useState(new Map<string, string[]>());
  const [doubt, setDoubt] = useState<"changed" | "inseparable" | null>(null);
  const named = namedIn.get(folder) ?? [];
  // Naming a file overrules the guess that it is a note, so only the human's choices are named.
  const request = { plans: [folder, ...named], split, template: template || undefined };
  const read = useRead("preview_plans", request, {
    enabled: folder !== "",
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  const preview = folder === "" ? undefined : read.data;

  const [tickedIn, setTickedIn] = useState(new Map<string, Ticked>());
  const list = `${split} ${folder}`;
  const ticked = tickedIn.get(list) ?? null;
  const setTicked = (next: Ticked) => setTickedIn(new Map(tickedIn).set(list, next));
  const { starting, lacking } = useMemo(() => chooseAmong(plansToRun(preview), ticked), [preview, ticked]);

  function setNamed(paths: string[]) {
    setNamedIn(new Map(namedIn).set(folder, paths));
    if (ticked) setTicked(new Set([...ticked, ...paths.filter((path) => !named.includes(path))]));
  }

  /**
   * What to start, or nothing if the list on screen is no longer true. The files are read again, since they may have
   * been edited meanwhile.
   */
  async function confirm() {
    const { data, error } = await read.refetch();
    const differs = outcome(data) !== outcome(preview);
    setDoubt(differs ? "changed" : null);
    if (error || differs) return undefined;
    if (starting.length === plansToRun(preview).length) return request;

    const some = { ...request, plans: starting.map(({ path }) => path) };
    const alone = await ask("preview_plans", some).catch((error) => void complain(error));
    if (!alone) return undefined;
    const paths = plansToRun(alone).map(({ path }) => path);
    const isSame = paths.toSorted().join("\n") === some.plans.toSorted().join("\n");
    setDoubt(isSame ? null : "inseparable");
    return isSame ? some : undefined;
  }

  return {
    request,
    preview,
    error: read.error,
    folder,
    named,
    setNamed,
    ticked,
    setTicked,
    starting,
    lacking,
    isCurrent: folder === typedFolder && template === typedTemplate && !read.isFetching && !read.error,
    doubt,
    confirm,
  };
}

export type Listing = ReturnType<typeof usePlanPreview>;
