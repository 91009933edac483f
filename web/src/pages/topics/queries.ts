import { queryClient } from "@/api/client";

/** Any answer may be filtered or grouped by topic. */
export const refreshTopics = () => queryClient.invalidateQueries();
