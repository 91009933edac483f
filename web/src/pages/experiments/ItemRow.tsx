import { Group, Stack, Text } from "@mantine/core";
import { useRef, type ReactNode } from "react";
import type { Schemas } from "@/api/client";
import { plain } from "@/lib/format";
import { PAGE_SIZE } from "@/lib/pages";
import { Images } from "@/pages/datasets/Images";
import { SourceLink, WITHHELD } from "@/pages/datasets/ItemParts";
import { Plain } from "@/text/Plain";
import { Pager } from "@/ui/Pager";
import styles from "./ItemRow.module.css";

/** A page of rows is several screens long, so it can also be turned from its foot. */
export function ItemRows({ total, children }: { total: number; children: ReactNode }) {
  const list = useRef<HTMLUListElement>(null);
  return (
    <>
      <ul ref={list} aria-label="Items" className={styles.rows}>
        {children}
      </ul>
      {total > PAGE_SIZE && (
        <Group justify="end" px={14} pb={10}>
          <Pager total={total} onTurn={() => list.current?.closest("section")?.scrollIntoView()} />
        </Group>
      )}
    </>
  );
}

/** An item, beside what was answered to it. */
export function ItemRow({
  item,
  tag,
  children,
}: {
  item: Schemas["DatasetItem"];
  tag?: ReactNode;
  children: ReactNode;
}) {
  return (
    <li>
      <Stack gap={6}>
        {item.is_withheld ? (
          <Text c="dimmed">{WITHHELD}</Text>
        ) : (
          <Text component="div" fw={520}>
            <Plain text={plain(item.input)} />
          </Text>
        )}
        <Images images={item.images ?? []} />
        {item.expected != null && (
          <div>
            <small className="muted">Expected</small>
            <Plain text={plain(item.expected)} />
          </div>
        )}
        <Group gap={8}>
          {tag}
          <SourceLink item={item} />
        </Group>
      </Stack>
      <Stack gap={6}>{children}</Stack>
    </li>
  );
}
