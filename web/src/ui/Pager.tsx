import { ActionIcon, Group, TextInput } from "@mantine/core";
import { ChevronLeft, ChevronRight } from "lucide-react";
import { useRef, useState } from "react";
import { count } from "@/lib/format";
import { PAGE_SIZE, usePage } from "@/lib/pages";

/** Turns the pages of a list of `total` rows. The page's number is in the address. */
export function Pager({ total, onTurn }: { total: number; onTurn?: () => void }) {
  const { page, last, turnTo: setPage } = usePage(total);
  const [typed, setTyped] = useState<string>();
  if (last === 1) return null;

  function turnTo(page: number) {
    setPage(page);
    onTurn?.();
  }

  function submit() {
    if (typed && /^\d+$/.test(typed.trim())) turnTo(Number(typed));
    setTyped(undefined);
  }

  return (
    <Group role="group" aria-label="Pages" gap={6} wrap="nowrap" fz="xs" c="dimmed">
      <ActionIcon aria-label="Previous page" disabled={page === 1} onClick={() => turnTo(page - 1)}>
        <ChevronLeft />
      </ActionIcon>
      <TextInput
        aria-label="Page"
        size="xs"
        w={58}
        inputMode="numeric"
        title={`${PAGE_SIZE} rows to a page`}
        value={typed ?? page}
        onChange={({ target }) => setTyped(target.value)}
        onKeyDown={({ key }) => key === "Enter" && submit()}
        onBlur={submit}
      />
      of {count(last)}
      <ActionIcon aria-label="Next page" disabled={page === last} onClick={() => turnTo(page + 1)}>
        <ChevronRight />
      </ActionIcon>
    </Group>
  );
}

/** The same at the foot of a panel, whose top it brings back into view. */
export function FootPager({ total }: { total: number }) {
  const foot = useRef<HTMLDivElement>(null);
  if (total <= PAGE_SIZE) return null;
  return (
    <Group ref={foot} justify="end" px={14} py={8}>
      <Pager total={total} onTurn={() => foot.current?.closest("section")?.scrollIntoView()} />
    </Group>
  );
}
