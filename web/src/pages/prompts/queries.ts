import { api, read, refresh } from "@/api/client";

export const usePrompts = () => api.useQuery("get", "/api/v1/prompts", read({}));

/** After a new version or a label's move. */
export const refreshPrompts = () =>
  Promise.all([
    refresh("/api/v1/prompts"),
    refresh("/api/v1/prompts/{name}"),
    refresh("/api/v1/prompts/{name}/history"),
  ]);
