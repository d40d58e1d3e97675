// Numbers, as the window writes them.

import { useEffect, useState } from "react";

export const plural = (count: number, noun: string) => `${count} ${noun}${count === 1 ? "" : "s"}`;
export const dollars = (amount: number) => (amount > 0 && amount < 0.005 ? "<$0.01" : `$${amount.toFixed(2)}`);

export function duration(ms: number) {
  const seconds = Math.max(0, Math.floor(ms / 1000));
  if (seconds < 60) return `${seconds}s`;
  if (seconds < 3600) return `${Math.floor(seconds / 60)}m`;
  if (seconds < 86_400) return `${Math.floor(seconds / 3600)}h ${Math.floor(seconds / 60) % 60}m`;
  return `${Math.floor(seconds / 86_400)}d`;
}

/** "16:23", with the day unless that is today. */
export function clock(at: number, now = Date.now()) {
  const date = new Date(at);
  const time = date.toLocaleTimeString("en-GB", { hour: "2-digit", minute: "2-digit" });
  if (date.toDateString() === new Date(now).toDateString()) return time;
  return `${date.toLocaleDateString("en-GB", { weekday: "short", day: "numeric", month: "short" })}, ${time}`;
}

/** The time from `since` to `until`, or to now. */
export function Elapsed({ since, until }: { since: number; until?: number | null }) {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    if (until) return;
    const timer = setTimeout(() => setNow(Date.now()), now - since < 60_000 ? 1000 : 15_000);
    return () => clearTimeout(timer);
  }, [now, since, until]);
  return duration((until ?? now) - since);
}

/** "in 5m", until the moment comes. */
export function Countdown({ to }: { to: number }) {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    if (now >= to) return;
    const timer = setTimeout(() => setNow(Date.now()), to - now < 90_000 ? 1000 : 15_000);
    return () => clearTimeout(timer);
  }, [now, to]);
  return now < to ? `in ${duration(to - now + 999)}` : "now";
}

export const LineCounts = ({ additions, deletions }: { additions: number; deletions: number }) => (
  <span className="figure small">
    {(additions > 0 || deletions === 0) && <span data-tone="green">+{additions}</span>}{" "}
    {deletions > 0 && <span data-tone="red">−{deletions}</span>}
  </span>
);

export function bytes(count: number) {
  const power = Math.min(4, Math.floor(Math.log10(Math.max(1, count)) / 3));
  const amount = count / 1000 ** power;
  return `${amount.toFixed(power > 0 && amount < 10 ? 1 : 0)} ${["B", "kB", "MB", "GB", "TB"][power]}`;
}
