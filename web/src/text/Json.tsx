import { useMemo } from "react";
import { LONG, Plain } from "./Plain";
import styles from "./text.module.css";

const STRING = String.raw`"[^"\\]*(?:\\.[^"\\]*)*"`;
const TOKEN = new RegExp(String.raw`(${STRING}:?|-?\d[\d.eE+-]*|true|false|null)`);

const PIECE = new RegExp(String.raw`${STRING}|\[\s*\]|\{\s*\}|[[\]{},:]|[^\s[\]{},:]+`, "g");
/** Deeper levels are not indented further, since the indents would grow with the square of the depth. */
const DEEPEST = 40;

function isJson(text: string) {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

/** A JSON object or list with indents. Its text is laid out, since its parsed value would lose digits and repeated keys. */
function indented(text: string): string | undefined {
  if (!/^\s*[[{]/.test(text) || !isJson(text)) return undefined;
  let depth = 0;
  const newLine = () => `\n${"  ".repeat(Math.min(depth, DEEPEST))}`;
  let json = "";
  for (const [piece] of text.matchAll(PIECE)) {
    if (piece === "{" || piece === "[") {
      depth += 1;
      json += piece + newLine();
    } else if (piece === "}" || piece === "]") {
      depth -= 1;
      json += newLine() + piece;
    } else if (piece === ",") json += piece + newLine();
    else if (piece === ":") json += ": ";
    // Many libraries escape every letter that is not ASCII.
    else json += piece.startsWith('"') ? JSON.stringify(JSON.parse(piece)) : piece;
  }
  return json;
}

/** JSON with indents and colours. What is not JSON is left to `otherwise`. */
export function Json({ text, otherwise = <Plain text={text} /> }: { text: string; otherwise?: React.ReactNode }) {
  const json = useMemo(() => indented(text), [text]);
  if (json === undefined) return otherwise;
  if (json.length > LONG)
    return (
      <div className="mono">
        <Plain text={json} />
      </div>
    );
  return (
    <div className={`mono ${styles.plain}`}>
      {json.split(TOKEN).map((token, index) =>
        index % 2 === 0 ? (
          token
        ) : (
          <span key={index} className={styleOf(token)}>
            {token}
          </span>
        ),
      )}
    </div>
  );
}

const styleOf = (token: string) =>
  token.endsWith(":") ? styles.key : token.startsWith('"') ? styles.string : styles.literal;
