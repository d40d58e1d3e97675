// What an import would do. Starting it sends the very `request` that was previewed.

import { keepPreviousData } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import type { PlanPreview, Split } from "../api/generated";
import { useRead } from "../state/queries";
import { plansToRun } from "./planFiles";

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
  const [changed, setChanged] = useState(false);
  const named = namedIn.get(folder) ?? [];
  // Naming a file overrules the guess that it is a note, so only the human's choices are named.
  const request = { plans: [folder, ...named], split, template: template || undefined };
  const read = useRead("preview_plans", request, {
    enabled: folder !== "",
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  const preview = folder === "" ? undefined : read.data;

  /** Reads the files again, since they may have been edited while the list was on screen. */
  async function stillHolds() {
    const { data, error } = await read.refetch();
    const differs = outcome(data) !== outcome(preview);
    setChanged(differs);
    return !error && !differs;
  }

  return {
    request,
    preview,
    error: read.error,
    folder,
    named,
    setNamed: (paths: string[]) => setNamedIn(new Map(namedIn).set(folder, paths)),
    isCurrent: folder === typedFolder && template === typedTemplate && !read.isFetching && !read.error,
    changed,
    stillHolds,
  };
}
