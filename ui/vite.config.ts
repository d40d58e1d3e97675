import react from "@vitejs/plugin-react";
import { defineConfig } from "vitest/config";

export default defineConfig({
  plugins: [react()],
  build: {
    target: "safari16",
    // The content security policy allows no data: URLs.
    assetsInlineLimit: 0,
    // The first screen needs the terminal, and nothing crosses a network.
    chunkSizeWarningLimit: 800,
  },
  test: { environment: "happy-dom", setupFiles: ["src/testing/setup.ts"], mockReset: true, maxWorkers: "100%" },
});
