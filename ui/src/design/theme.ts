// Light or dark: the human's choice, or else the system's.

import { useRemembered } from "../state/remembered";

export const THEMES = { system: "Same as the system", light: "Light", dark: "Dark" };
export type Theme = keyof typeof THEMES;

export const setTheme = (theme: Theme) => useRemembered.setState({ theme });

export function followTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)");
  function apply() {
    const { theme } = useRemembered.getState();
    const dark = theme === "dark" || (theme !== "light" && system.matches);
    document.documentElement.dataset.theme = dark ? "dark" : "light";
  }
  apply();
  system.addEventListener("change", apply);
  useRemembered.subscribe((now, before) => now.theme !== before.theme && apply());
}

/** A face that arrives after the first screen has it laid out twice. */
export const loadTextFace = () => document.fonts.load('1em "Inter Variable"').catch(console.warn);
