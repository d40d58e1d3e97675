import type { Line } from "./patch";
import { tokenize } from "./tokens";

self.onmessage = ({ data }: MessageEvent<{ path: string; lines: Line[] }>) =>
  self.postMessage(tokenize(data.path, data.lines));
