import { cleanup } from "@testing-library/react";
import { afterEach, vi } from "vitest";

// Tests are of the desktop window unless they say otherwise.
vi.stubGlobal("isTauri", true);
vi.mock("../api/backend");
afterEach(cleanup);
