// The page's one socket for calls and news, which comes back by itself.
//
// A call that was sent and not answered is sent again under the same key, and the engine carries it out once.
// A call made while the link is down is refused, so that nothing takes effect long after it was asked for.

import type { ApiError } from "../generated";
import type { News } from "../types";

export type Socket = Pick<WebSocket, "send" | "close" | "onopen" | "onmessage" | "onclose">;

type Options = {
  dial(): Socket;
  /** A browser does not say why a socket was refused, so the server is asked. Null if it gives no reason. */
  diagnose(): Promise<"unpaired" | ApiError | null>;
  hear(news: News): void;
};

type Request = { method: string; params: unknown; repo: string | null };
type Unanswered = Request & {
  key: string;
  sentAt: number;
  resolve(reply: unknown): void;
  reject(error: ApiError): void;
};
type Message = { id: number; ok?: unknown; error?: ApiError } | News | { kind: "beat" };

const BEAT_MS = 15_000;
/** Two beats, and some time for them to arrive. */
export const SILENCE_MS = 2 * BEAT_MS + 5000;
const DIAL_MS = 10_000;
const RETRY_MS = [250, 1000, 2000, 5000];
/** How long the engine remembers a key. */
export const REMEMBERED_MS = 30 * 60_000;

export const UNREACHABLE: ApiError = {
  code: "engine_unavailable",
  message: "This browser cannot reach Coppice",
  hint: "Check your connection, and that `coppice web` is running.",
};
const UNPAIRED: ApiError = { code: "forbidden", message: "This browser is not paired", hint: "Pair it again." };
const FORGOTTEN: ApiError = {
  code: "timeout",
  message: "The connection dropped before Coppice answered",
  hint: "It may have been done. Look before you try again.",
};

/** `crypto.randomUUID` needs HTTPS, and a tunnel may not have it. */
const randomKey = () =>
  Array.from(crypto.getRandomValues(new Uint8Array(16)), (byte) => byte.toString(16).padStart(2, "0")).join("");

export class Link {
  private socket: Socket | null = null;
  private state: "down" | "up" | "unpaired" = "down";
  private unanswered = new Map<number, Unanswered>();
  private lastId = 0;
  private failures = 0;
  private heardAt = 0;
  private patience = SILENCE_MS;
  /** The next try while there is no socket, and the socket's deadline while there is one. */
  private timer: ReturnType<typeof setTimeout> | undefined;

  constructor(private options: Options) {}

  connect() {
    const socket = this.options.dial();
    this.socket = socket;
    socket.onopen = () => this.opened();
    socket.onmessage = ({ data }) => this.receive(JSON.parse(data));
    socket.onclose = () => this.lost();
    this.after(DIAL_MS, () => this.lost());
  }

  call(request: Request) {
    if (this.state === "unpaired") return Promise.reject(UNPAIRED);
    if (this.state === "down") return Promise.reject({ ...UNREACHABLE, hint: `Nothing was sent. ${UNREACHABLE.hint}` });
    return new Promise((resolve, reject) => {
      const call = { ...request, key: randomKey(), sentAt: Date.now(), resolve, reject };
      this.lastId += 1;
      this.unanswered.set(this.lastId, call);
      this.send(this.lastId, call, null);
    });
  }

  /** The device woke or changed networks. Its timers stood still meanwhile, and its socket may be dead. */
  wake() {
    if (this.state === "unpaired") return;
    if (this.state === "up" && Date.now() - this.heardAt > BEAT_MS + 2000) this.lost();
    if (this.socket === null) this.connect();
  }

  private send(id: number, { method, params, repo, key }: Unanswered, age: number | null) {
    this.socket?.send(JSON.stringify({ id, method, params, repo, once: { key, age_ms: age } }));
  }

  private opened() {
    this.state = "up";
    this.heard();
    for (const [id, call] of this.unanswered) {
      // By the wall clock, since the other one stops while a phone sleeps.
      const age = Math.max(0, Date.now() - call.sentAt);
      if (age < REMEMBERED_MS) this.send(id, call, age);
      else {
        this.unanswered.delete(id);
        call.reject(FORGOTTEN);
      }
    }
  }

  private receive(message: Message) {
    this.failures = 0;
    if ("id" in message) {
      const call = this.unanswered.get(message.id);
      this.unanswered.delete(message.id);
      if (message.error) call?.reject(message.error);
      else call?.resolve(message.ok);
    } else if (message.kind !== "beat") this.options.hear(message);
    if (this.unanswered.size === 0) this.patience = SILENCE_MS;
    this.heard();
  }

  private heard() {
    this.heardAt = Date.now();
    this.after(this.patience, () => {
      // A large reply on a slow link also sounds like silence, and would never arrive if it were always cut off.
      if (this.unanswered.size > 0) this.patience *= 2;
      this.lost();
    });
  }

  private lost() {
    this.hangUp();
    this.state = "down";
    if (this.failures === 0) this.options.hear({ kind: "away", error: UNREACHABLE });
    this.after(RETRY_MS[Math.min(this.failures, RETRY_MS.length - 1)] ?? 0, () => this.connect());
    this.failures += 1;
    void this.options.diagnose().then((cause) => {
      if (cause === "unpaired") this.unpair();
      else if (cause && this.state === "down") this.options.hear({ kind: "away", error: cause });
    });
  }

  private unpair() {
    this.hangUp();
    clearTimeout(this.timer);
    this.state = "unpaired";
    for (const call of this.unanswered.values()) call.reject(UNPAIRED);
    this.unanswered.clear();
    this.options.hear({ kind: "unpaired" });
  }

  private hangUp() {
    const { socket } = this;
    if (!socket) return;
    this.socket = null;
    socket.onopen = null;
    socket.onmessage = null;
    socket.onclose = null;
    socket.close();
  }

  private after(ms: number, step: () => void) {
    clearTimeout(this.timer);
    this.timer = setTimeout(step, ms);
  }
}
