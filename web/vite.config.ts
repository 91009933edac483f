import { fileURLToPath } from "node:url";
import { defineConfig } from "vite";

export default defineConfig({
  // Files are named relative to the <base> tag, which the server sets to its path prefix.
  base: "./",
  resolve: { alias: { "@": fileURLToPath(new URL("src", import.meta.url)) } },
  build: {
    // The content security policy refuses a font in a data: address.
    assetsInlineLimit: 0,
    reportCompressedSize: false,
    chunkSizeWarningLimit: 700,
    rolldownOptions: { checks: { moduleLevelDirective: false } },
  },
  server: {
    proxy: {
      "/api": {
        target: process.env.TELLWHY_URL ?? "http://127.0.0.1:4318",
        changeOrigin: true,
        // The server refuses what comes from another origin, and this page is on another port.
        configure: (proxy) => proxy.on("proxyReq", (request) => request.removeHeader("origin")),
      },
    },
  },
});
