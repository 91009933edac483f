import { Button } from "@mantine/core";
import { useState, type ReactNode } from "react";
import { count } from "@/lib/format";

/** The first items of a list that may be very long, and a button that doubles them. */
export function usePaged<Item>(items: readonly Item[], size: number, fetchMore?: () => void) {
  const [limit, setLimit] = useState(size);
  const left = items.length - limit;

  function showMore() {
    setLimit(limit * 2);
    if (limit * 2 > items.length) fetchMore?.();
  }

  const more = (left > 0 || fetchMore) && (
    <Button variant="subtle" size="xs" fullWidth onClick={showMore}>
      {fetchMore ? "Show more" : `Show more (${count(left)} left)`}
    </Button>
  );
  return [items.slice(0, limit), more] as const;
}

interface Props<Item> {
  items: readonly Item[];
  size?: number;
  /** Given while the server has more. */
  fetchMore?: () => void;
  children: (item: Item, index: number) => ReactNode;
}

export function Paged<Item>({ items, size = 40, fetchMore, children }: Props<Item>) {
  const [shown, more] = usePaged(items, size, fetchMore);
  return (
    <>
      {shown.map(children)}
      {more}
    </>
  );
}
