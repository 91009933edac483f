import type { KeyboardEvent } from "react";
import { FilterInput } from "@/filters/FilterInput";

/** Enter adds the filter that was typed, and must not also send the form without it. */
function keepEnter(event: KeyboardEvent) {
  if (event.key === "Enter" && event.target instanceof HTMLInputElement) event.preventDefault();
}

/** The filter box, inside a form. */
export function FormFilter(props: { name: string; filters: string[]; onChange: (filters: string[]) => void }) {
  return (
    <div onKeyDown={keepEnter}>
      <FilterInput labelled placeholder="All traces" {...props} />
    </div>
  );
}
