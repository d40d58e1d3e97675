import { afterEach, beforeEach, expect, test, vi } from "vitest";
import type { News } from "../types";
import { Link, REMEMBERED_MS, SILENCE_MS, type Socket } from "./link";

type Sent = { id: number; method: string; once: { key: string; age_ms: number | null } };

class FakeSocket {
  sent: Sent[] = [];
  isClosed = false;
  onopen: (() => void) | null = null;
  onmessage: ((event: { data: string }) => void) | null = null;
  onclose: (() => void) | null = null;
  send = (text: string) => this.sent.push(JSON.parse(text));
  say = (message: object) => this.onmessage?.({ data: JSON.stringify(message) });
  close() {
    this.isClosed = true;
  }
}

function connected(cause: "unpaired" | null = null) {
  const sockets: FakeSocket[] = [];
  const news: News[] = [];
  const link = new Link({
    dial() {
      sockets.push(new FakeSocket());
      return sockets.at(-1) as unknown as Socket;
    },
    diagnose: async () => cause,
    hear: (item) => news.push(item),
  });
  const socket = () => sockets.at(-1) as FakeSocket;
  link.connect();
  socket().onopen?.();
  const approve = () => link.call({ method: "approve", params: { task: "a" }, repo: "/repo" });
  async function reconnect() {
    socket().onclose?.();
    await vi.advanceTimersToNextTimerAsync();
    socket().onopen?.();
  }
  return { link, sockets, socket, news, approve, reconnect };
}

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

test("a call that was not answered is sent again under its key, with its age; an answered one is not", async () => {
  const { socket, approve, reconnect } = connected();
  const answered = approve();
  const unanswered = approve();
  const [first, second] = socket().sent;
  expect(first?.once.key).not.toBe(second?.once.key);
  expect(second?.once.age_ms).toBeNull();
  socket().say({ id: first?.id, ok: null });
  expect(await answered).toBeNull();

  vi.advanceTimersByTime(1000);
  await reconnect();
  expect(socket().sent).toEqual([{ ...second, once: { key: second?.once.key, age_ms: 1250 } }]);
  await reconnect();
  expect(socket().sent).toEqual([{ ...second, once: { key: second?.once.key, age_ms: 2250 } }]);
  socket().say({ id: second?.id, error: { code: "wrong_state" } });
  await expect(unanswered).rejects.toEqual({ code: "wrong_state" });
});

test("a call made while the link is down is refused, and never sent", async () => {
  const { socket, news, approve } = connected();
  socket().onclose?.();
  expect(news).toMatchObject([{ kind: "away" }]);
  await expect(approve()).rejects.toMatchObject({ hint: expect.stringMatching(/^Nothing was sent/) });
  await vi.advanceTimersToNextTimerAsync();
  await expect(approve()).rejects.toMatchObject({ hint: expect.stringMatching(/^Nothing was sent/) });
  socket().onopen?.();
  expect(socket().sent).toEqual([]);
});

test("a call that the engine would have forgotten is not sent again", async () => {
  const { socket, approve, reconnect } = connected();
  const refusal = approve().catch((error) => error);
  vi.setSystemTime(Date.now() + REMEMBERED_MS);
  await reconnect();
  expect(socket().sent).toEqual([]);
  expect(await refusal).toMatchObject({ hint: expect.stringMatching(/may have been done/) });
});

test("beats keep a link, and silence ends it", async () => {
  const { socket, news } = connected();
  const first = socket();
  vi.advanceTimersByTime(SILENCE_MS - 1);
  first.say({ kind: "beat" });
  vi.advanceTimersByTime(SILENCE_MS - 1);
  expect(news).toEqual([]);
  vi.advanceTimersByTime(1);
  expect(first.isClosed).toBe(true);
  expect(news).toMatchObject([{ kind: "away" }]);
});

test("a reply that was cut off for being slow gets longer the next time", async () => {
  const { socket, approve } = connected();
  void approve();
  await vi.advanceTimersByTimeAsync(SILENCE_MS + 250);
  socket().onopen?.();
  socket().say({ kind: "connected" });
  vi.advanceTimersByTime(2 * SILENCE_MS - 1);
  expect(socket().isClosed).toBe(false);
});

test("waking replaces a socket that missed a beat at once, and keeps one that did not", () => {
  const { link, sockets } = connected();
  link.wake();
  expect(sockets).toHaveLength(1);
  vi.setSystemTime(Date.now() + 60_000);
  link.wake();
  link.wake();
  expect(sockets.map(({ isClosed }) => isClosed)).toEqual([true, false]);
});

test("a revoked device stops trying", async () => {
  const { link, sockets, socket, news, approve } = connected("unpaired");
  const refusal = approve().catch((error) => error);
  socket().onclose?.();
  await vi.advanceTimersByTimeAsync(60_000);
  link.wake();
  expect(await refusal).toMatchObject({ code: "forbidden" });
  expect(news.at(-1)).toEqual({ kind: "unpaired" });
  expect(sockets).toHaveLength(1);
});
