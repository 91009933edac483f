import { Link } from "@tanstack/react-router";
import type { Schemas } from "@/api/client";
import { plain, shortened } from "@/lib/format";
import { DataTable } from "@/ui/DataTable";

export const isNumber = (value: unknown) => typeof value === "number" || value instanceof Number;

/** A query's result, with each value as it came. */
export function Rows({ label, result: { columns, rows } }: { label: string; result: Schemas["SqlRows"] }) {
  return (
    <DataTable
      label={label}
      rows={rows}
      columns={columns.map((name) => ({
        title: name,
        numeric: isNumber(rows[0]?.[name]) || name.endsWith("_usd") || undefined,
        cell: (row: Record<string, unknown>) => <Cell name={name} value={row[name]} />,
      }))}
    />
  );
}

function Cell({ name, value }: { name: string; value: unknown }) {
  if (value == null) return <i className="muted">null</i>;
  const text = shortened(plain(value), 2000);
  return (
    <span className="mono" title={text}>
      {name === "trace_id" ? (
        <Link to="/traces/$id" params={{ id: text }}>
          {text}
        </Link>
      ) : (
        text
      )}
    </span>
  );
}
