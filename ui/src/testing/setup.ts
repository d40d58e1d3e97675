import { cleanup } from "@testing-library/react";
import { afterEach, vi } from "vitest";

vi.mock("../api/tauri");
afterEach(cleanup);
