import { Table } from "@mantine/core";
import type { ReactNode } from "react";
import styles from "./DataTable.module.css";
import { usePaged } from "./Paged";
import { SortButton, ariaSort } from "./SortButton";

export interface Column<Row> {
  title: string;
  cell: (row: Row) => ReactNode;
  numeric?: boolean;
  /** Prose, which wraps. */
  wraps?: boolean;
  /** Left out on a phone, so that the main columns are in view. */
  minor?: boolean;
  width?: number | string;
  sortBy?: (row: Row) => number | string | null | undefined;
}

interface Props<Row> {
  label: string;
  rows: readonly Row[];
  columns: Column<Row>[];
  empty?: ReactNode;
  /** A column's title, after `-` for the greatest first. */
  sort?: string;
  onSort?: (sort: string | undefined) => void;
  /** Given while the server has more rows. */
  fetchMore?: () => void;
}

export function DataTable<Row>({ label, rows, columns, empty, sort, onSort, fetchMore }: Props<Row>) {
  const [shown, more] = usePaged(sorted(rows, columns, sort), 50, fetchMore);
  if (rows.length === 0 && empty) return empty;

  return (
    <>
      <div className={styles.scroll} role="group" aria-label={label} tabIndex={0}>
        <Table className={styles.table} horizontalSpacing={14} verticalSpacing={8} borderColor="var(--line)">
          <Table.Thead>
            <Table.Tr>
              {columns.map(({ title, numeric, minor, width, sortBy }, index) => (
                <Table.Th
                  key={index}
                  data-numeric={numeric}
                  data-minor={minor}
                  w={width}
                  aria-sort={ariaSort(title, sort)}
                >
                  {sortBy && onSort ? <SortButton field={title} label={title} sort={sort} onSort={onSort} /> : title}
                </Table.Th>
              ))}
            </Table.Tr>
          </Table.Thead>
          <Table.Tbody>
            {shown.map((row, index) => (
              <Table.Tr key={index}>
                {columns.map(({ cell, numeric, minor, wraps }, index) => (
                  <Table.Td key={index} data-numeric={numeric} data-minor={minor} data-wraps={wraps}>
                    {cell(row)}
                  </Table.Td>
                ))}
              </Table.Tr>
            ))}
          </Table.Tbody>
        </Table>
      </div>
      {more}
    </>
  );
}

/** Rows that lack the figure come last, either way. */
function sorted<Row>(rows: readonly Row[], columns: Column<Row>[], sort: string | undefined) {
  const figure = columns.find(({ title }) => ariaSort(title, sort))?.sortBy;
  if (!figure) return rows;
  const sign = sort?.startsWith("-") ? -1 : 1;
  return rows.toSorted((a, b) => {
    const [first, second] = [figure(a), figure(b)];
    if (first == null || second == null) return Number(first == null) - Number(second == null);
    return sign * (Number(first) - Number(second));
  });
}
