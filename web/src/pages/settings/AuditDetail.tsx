/** As the server writes a change: `path old → new`, where a rubric or a price list has no path. */
const CHANGE = /^(\S+ )?(.+?) → (.+)$/s;

/** An entry's detail, with each change on a line of its own. */
export function AuditDetail({ detail }: { detail: string }) {
  const lines = CHANGE.test(detail) ? detail.split("; ") : [detail];
  return lines.map((line, index) => {
    const [, path, before, after] = CHANGE.exec(line) ?? [];
    return (
      <div key={index} className="mono">
        {after === undefined ? (
          line
        ) : (
          <>
            {path}
            <del className="muted">{before}</del> →{" "}
            <ins style={{ fontWeight: 600, textDecoration: "none" }}>{after}</ins>
          </>
        )}
      </div>
    );
  });
}
