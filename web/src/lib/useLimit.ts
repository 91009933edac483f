import { useState } from "react";

/** The limit of a request for a list, and a function that doubles it. */
export function useLimit(first: number) {
  const [limit, setLimit] = useState(first);
  return [limit, () => setLimit(limit * 2)] as const;
}
