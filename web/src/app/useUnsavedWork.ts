import { useWindowEvent } from "@mantine/hooks";
import { useEffect } from "react";
import type { Schemas } from "@/api/client";
import { keepDraftsOf, useUnsavedSections } from "@/pages/settings/drafts";
import { useHasNewSecrets } from "@/pages/settings/NewSecrets";

/** Has the browser ask before it closes a window that holds a draft, or a secret that may not have been copied. */
export function useUnsavedWork(identity: Schemas["Identity"] | undefined) {
  const hasDrafts = useUnsavedSections().size > 0;
  const hasSecrets = useHasNewSecrets();
  useWindowEvent("beforeunload", (event) => {
    if (hasDrafts || hasSecrets) event.preventDefault();
  });
  useEffect(() => {
    if (identity) keepDraftsOf(identity.role === "admin" ? identity.project : undefined);
  }, [identity]);
}
