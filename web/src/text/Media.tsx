import type { Schemas } from "@/api/client";
import { compact, shortened } from "@/lib/format";
import styles from "./text.module.css";

/** An image, a sound or a file. Only what the trace itself holds is shown: an address is never loaded. */
export function Media({ block: { kind, name, text } }: { block: Schemas["BlockView"] }) {
  if (!text) return <span className="muted">[{kind}]</span>;
  const isBase64 = /^[\w+/=\s]+$/.test(text.slice(0, 200));
  const data = text.startsWith("data:") ? text : isBase64 ? `data:${name ?? `${kind}/*`};base64,${text}` : undefined;

  if (data && kind === "image") return <img className={styles.image} src={data} alt="An image in the message" />;
  if (data && kind === "audio") return <audio controls src={data} />;
  return (
    <span className={`muted ${styles.plain}`}>
      [{name ?? kind}, {data ? `${compact(text.length * 0.75)} bytes` : `not loaded: ${shortened(text, 500)}`}]
    </span>
  );
}
