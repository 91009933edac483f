import { useId, useMemo, useState } from "react";
import type { Schemas } from "@/api/client";
import { Legend } from "@/charts/Bars";
import { percent, plural, shortened } from "@/lib/format";
import { greatest } from "@/lib/lists";
import { LeftOut } from "@/ui/LeftOut";
import { layOut, NODE_HEIGHT } from "./layout";
import styles from "./Paths.module.css";
import { changeOf, sharesOf } from "./shares";

const START = "(start)";
const ENDS = ["(answer)", "(failed)"];
/** A drawing of more cannot be read. */
const MOST_EDGES = 24;
const LONGEST_NAME = 28;
/** In pixels, of the fixed-width font that the drawing is set in. */
const LETTER_WIDTH = 6.6;
const COLORS = { same: "var(--slate)", more: "var(--warn)", fewer: "var(--accent)" };

/** A box for each tool, and an arrow for each step from one to the next, as thick as its share of the runs. */
export function PathGraph({ paths }: { paths: Schemas["Paths"] }) {
  const id = useId();
  const [pointedAt, setPointedAt] = useState<string>();
  const { width, height, nodes, edges } = useMemo(() => layOut(drawnEdges(paths), ENDS, widthOf), [paths]);
  const leftOut = paths.edges.length - edges.length;
  const isFaded = ({ from, to }: Edge) => pointedAt !== undefined && from !== pointedAt && to !== pointedAt;

  return (
    <div className={styles.drawing}>
      <div className={styles.scroll} role="group" aria-label="Drawing of the paths" tabIndex={0}>
        <svg className={styles.graph} viewBox={`0 0 ${width} ${height}`} style={{ width, minWidth: width * 0.8 }}>
          {Object.entries(COLORS).map(([change, color]) => (
            <marker
              key={change}
              id={id + change}
              markerUnits="userSpaceOnUse"
              markerWidth={9}
              markerHeight={11}
              refX={1}
              refY={5.5}
              orient="auto"
            >
              <path d="M0,0L9,5.5L0,11z" fill={color} />
            </marker>
          ))}
          {edges.map(({ edge, curve }, index) => (
            <path
              key={index}
              className={styles.edge}
              data-faded={isFaded(edge)}
              d={curve}
              stroke={COLORS[edge.change]}
              strokeWidth={1 + 3.5 * edge.weight}
              strokeDasharray={edge.change === "fewer" ? "6 3" : undefined}
              markerEnd={`url(#${id}${edge.change})`}
            />
          ))}
          {edges.map(({ edge, label }, index) => (
            <g
              key={index}
              className={styles.label}
              data-change={edge.change}
              data-faded={isFaded(edge)}
              role="img"
              aria-label={describe(edge)}
              transform={`translate(${label.x},${label.y})`}
            >
              <title>{describe(edge)}</title>
              <rect x={-edge.labelWidth / 2} y={-8} width={edge.labelWidth} height={16} rx={4} />
              <text>{edge.label}</text>
            </g>
          ))}
          {nodes.map(({ name, x, y, width }) => (
            <g
              key={name}
              className={styles.node}
              data-name={name}
              transform={`translate(${x},${y})`}
              onPointerEnter={() => setPointedAt(name)}
              onPointerLeave={() => setPointedAt(undefined)}
            >
              <title>{name}</title>
              <rect
                x={-width / 2}
                y={-NODE_HEIGHT / 2}
                width={width}
                height={NODE_HEIGHT}
                rx={name === START || ENDS.includes(name) ? 10 : 4}
              />
              <text>{shortened(name, LONGEST_NAME)}</text>
            </g>
          ))}
        </svg>
      </div>
      {paths.cohorts.length > 1 && (
        <Legend
          parts={[
            { label: "More runs", color: COLORS.more },
            { label: "Fewer runs", color: COLORS.fewer },
            { label: "Within chance", color: COLORS.same },
          ]}
        />
      )}
      {leftOut > 0 && <LeftOut>Not drawn: {plural(leftOut, "rarer arrow")}</LeftOut>}
    </div>
  );
}

type Edge = ReturnType<typeof drawnEdges>[number];

const widthOf = (name: string) => shortened(name, LONGEST_NAME).length * LETTER_WIDTH + 28;

const describe = ({ from, to, label, change }: Edge) =>
  `From ${from} to ${to}: ${label}${change === "same" ? "" : `, ${change} runs`}`;

/** Those that changed and the commonest, and whichever others give each of their nodes a way in and a way out. */
function drawnEdges({ edges, cohorts }: Schemas["Paths"]) {
  const drawn = edges.toSorted((a, b) => Number(b.has_changed) - Number(a.has_changed)).slice(0, MOST_EDGES);
  const steps = edges.filter(({ from, to }) => from !== to);
  // The loop also visits the edges that it adds.
  for (const { from, to } of drawn) {
    const waysIn = steps.filter((edge) => edge.to === from);
    const waysOut = steps.filter((edge) => edge.from === to);
    for (const ways of [waysIn, waysOut]) {
      if (ways[0] && !ways.some((edge) => drawn.includes(edge))) drawn.push(ways[0]);
    }
  }
  return drawn.map((edge) => {
    const shares = sharesOf(edge.traces, cohorts);
    const label = shares.map(percent).join(" → ");
    return {
      from: edge.from,
      to: edge.to,
      weight: greatest(shares, (share) => share || 0),
      change: changeOf(edge, shares) ?? ("same" as const),
      label,
      labelWidth: label.length * LETTER_WIDTH + 6,
    };
  });
}
