import { UnstyledButton } from "@mantine/core";

export const ariaSort = (field: string, sort: string | undefined) =>
  sort === field ? "ascending" : sort === `-${field}` ? "descending" : undefined;

interface Props {
  field: string;
  label: string;
  sort: string | undefined;
  onSort: (sort: string | undefined) => void;
}

/** Each press goes on: the greatest first, the least first, the usual order. */
export function SortButton({ field, label, sort, onSort }: Props) {
  const order = ariaSort(field, sort);
  const next = { none: `-${field}`, descending: field, ascending: undefined }[order ?? "none"];
  return (
    <UnstyledButton fz="inherit" fw="inherit" c={order && "var(--accent)"} onClick={() => onSort(next)}>
      {label}
      {order && <span aria-hidden>{order === "ascending" ? " ↑" : " ↓"}</span>}
    </UnstyledButton>
  );
}
