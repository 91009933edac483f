import { Button } from "@mantine/core";
import { useState, type ReactNode } from "react";
import { count } from "@/lib/format";

/** The first items of a list that may be very long, and a button that doubles them. */
export function usePaged<Item>(items: readonly Item[], size: number) {
  const [limit, setLimit] = useState(size);
  const left = items.length - limit;
  const more = left > 0 && (
    <Button variant="subtle" size="xs" fullWidth onClick={() => setLimit(limit * 2)}>
      Show more ({count(left)} left)
    </Button>
  );
  return [items.slice(0, limit), more] as const;
}

interface Props<Item> {
  items: readonly Item[];
  size?: number;
  children: (item: Item, index: number) => ReactNode;
}

export function Paged<Item>({ items, size = 40, children }: Props<Item>) {
  const [shown, more] = usePaged(items, size);
  return (
    <>
      {shown.map(children)}
      {more}
    </>
  );
}
