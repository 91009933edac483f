import { Group, Stack, Text } from "@mantine/core";
import type { ReactNode } from "react";
import type { Schemas } from "@/api/client";
import { plain } from "@/lib/format";
import { Images } from "@/pages/datasets/Images";
import { SourceLink, WITHHELD } from "@/pages/datasets/ItemParts";
import { Plain } from "@/text/Plain";
import { FootPager } from "@/ui/Pager";
import styles from "./ItemRow.module.css";

export function ItemRows({ total, children }: { total: number; children: ReactNode }) {
  return (
    <>
      <ul aria-label="Items" className={styles.rows}>
        {children}
      </ul>
      <FootPager total={total} />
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
