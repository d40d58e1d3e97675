import { place } from "./layout";
import type { Shape } from "./shape";

self.onmessage = ({ data }: MessageEvent<Shape>) => self.postMessage(place(data));
