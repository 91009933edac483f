import { useMemo } from "react";
import { LONG, Plain } from "./Plain";
import styles from "./text.module.css";

const STRING = String.raw`"[^"\\]*(?:\\.[^"\\]*)*"`;
const TOKEN = new RegExp(String.raw`(${STRING}:?|-?\d[\d.eE+-]*|true|false|null)`);

/** The text with indents, if it is a JSON object or list that parsing would not change. */
function indented(text: string): string | undefined {
  // A number this long loses digits as a double.
  if (!/^\s*[[{]/.test(text) || /[:,[]\s*-?\d{16}/.test(text)) return undefined;
  try {
    return JSON.stringify(JSON.parse(text), null, 2);
  } catch {
    return undefined;
  }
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
