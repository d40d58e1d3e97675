// Whether the page is on a phone, upright or on its side. The styles follow `data-phone`, so the two cannot disagree.

import { useSyncExternalStore } from "react";
import { isDesktop } from "../api/backend";

const small = matchMedia("(max-width: 700px), (pointer: coarse) and (max-height: 500px)");

export const isPhone = () => !isDesktop && small.matches;

function subscribe(changed: () => void) {
  small.addEventListener("change", changed);
  return () => small.removeEventListener("change", changed);
}

export const usePhone = () => useSyncExternalStore(subscribe, isPhone);

export function followSize() {
  const apply = () => document.documentElement.toggleAttribute("data-phone", isPhone());
  apply();
  subscribe(apply);
}
