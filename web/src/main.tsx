import "@mantine/core/styles.css";
import "@mantine/spotlight/styles.css";
import "./app/global.css";

import { QueryClientProvider } from "@tanstack/react-query";
import { RouterProvider } from "@tanstack/react-router";
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { queryClient } from "./api/client";
import { CODE_NOT_LOADED } from "./app/Failures";
import { router } from "./app/router";
import { Theme } from "./app/Theme";

// On the browser's own message the router reloads, which loses the app and its drafts if the server is down.
addEventListener("vite:preloadError", ({ payload }) => (payload.message = CODE_NOT_LOADED));

createRoot(document.getElementById("root")!).render(
  <StrictMode>
    <Theme>
      <QueryClientProvider client={queryClient}>
        <RouterProvider router={router} />
      </QueryClientProvider>
    </Theme>
  </StrictMode>,
);
