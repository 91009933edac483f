import { useWindowEvent } from "@mantine/hooks";
import { useEffect } from "react";
import type { Schemas } from "@/api/client";
import { mayReplay } from "@/api/hooks";
import { useHasMonitorEdits } from "@/pages/monitors/draft";
import { keepPlaygroundOf, useHasPlaygroundEdits } from "@/pages/playground/drafts";
import { keepDraftsOf, useUnsavedSections } from "@/pages/settings/drafts";
import { useHasNewSecrets } from "@/pages/settings/NewSecrets";

/** Has the browser ask before it closes a window that holds a draft, or a secret that may not have been copied. */
export function useUnsavedWork(identity: Schemas["Identity"] | undefined) {
  const hasDrafts = useUnsavedSections().size > 0;
  const hasPlaygroundEdits = useHasPlaygroundEdits();
  const hasMonitorEdits = useHasMonitorEdits();
  const hasSecrets = useHasNewSecrets();
  useWindowEvent("beforeunload", (event) => {
    if (hasDrafts || hasPlaygroundEdits || hasMonitorEdits || hasSecrets) event.preventDefault();
  });
  useEffect(() => {
    if (!identity) return;
    keepPlaygroundOf(mayReplay(identity) ? identity.project : undefined);
    keepDraftsOf(identity.role === "admin" ? identity.project : undefined);
  }, [identity]);
}
