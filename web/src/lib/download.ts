import Papa from "papaparse";
import { plain } from "./format";

/** What a spreadsheet would run: a cell that starts with a sign, even after spaces, and is not just a number. */
const FORMULA = /^(?!-[\d.]+$)\s*[=+\-@\t\r]/;

export function download(name: string, content: string | Blob, type: string) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([content], { type }));
  link.download = name;
  link.click();
  URL.revokeObjectURL(link.href);
}

export function downloadCsv(name: string, fields: string[], rows: Record<string, unknown>[]) {
  const data = rows.map((row) => fields.map((field) => plain(row[field] ?? "")));
  // The byte order mark makes Excel read UTF-8.
  download(`${name}.csv`, `\uFEFF${Papa.unparse({ fields, data }, { escapeFormulae: FORMULA })}`, "text/csv");
}

export const downloadJson = (name: string, value: unknown) =>
  download(`${name}.json`, JSON.stringify(value, null, 2), "application/json");
