import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";

const BINARY = process.env.TELLWHY_BIN ?? "tellwhy";
// The variables that point a developer's commands at their own server must not reach this one.
const inherited = Object.entries(process.env).filter(([name]) => !/^TELLWHY_(?!WEB_DIR$)/.test(name));
const ENV = { ...Object.fromEntries(inherited), TELLWHY_LOG: "error" };

export interface Server {
  url: string;
  /** Its data folder. */
  data: string;
  /** The link that makes the first admin, if the server printed one. */
  setupUrl?: string;
  stop: () => Promise<void>;
}

/** Runs `tellwhy verify`, which only the data folder's owner may, and tells whether the store is sound. */
export const verify = ({ data }: Server) => spawnSync(BINARY, ["verify", "--data", data], { env: ENV }).status === 0;

/** Runs a command, and gives what it prints. */
export const runCommand = (words: string[]) => spawnSync(BINARY, words, { env: ENV, encoding: "utf8" }).stdout;

/** Starts the real binary on an empty folder and, by default, free ports. The demo is ready when its traffic is in. */
export async function startServer(command: "serve" | "demo", extraFlags: string[] = []): Promise<Server> {
  const data = await mkdtemp(join(tmpdir(), "tellwhy-web-"));
  const listen = extraFlags.includes("--listen") ? [] : ["--listen", "127.0.0.1:0"];
  const flags = ["--json", "--data", data, ...listen, "--grpc-listen", "127.0.0.1:0", ...extraFlags];
  const child = spawn(BINARY, [command, ...flags], {
    env: ENV,
    stdio: ["ignore", "pipe", "inherit"],
  });
  await once(child, "spawn").catch((cause: unknown) => {
    throw new Error("tellwhy did not start; set TELLWHY_BIN to its path", { cause });
  });
  const exited = once(child, "exit");
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  const nextLine = async () => {
    const line = await lines.next();
    if (line.done) throw new Error(`tellwhy ${command} stopped before it was ready`);
    return line.value;
  };

  const greeting = JSON.parse(await nextLine()) as { url: string; setup_url?: string };
  if (command === "demo") await nextLine();
  const stop = async () => {
    child.kill("SIGKILL");
    await exited;
    await rm(data, { recursive: true, force: true });
  };
  return { url: greeting.url, data, setupUrl: greeting.setup_url, stop };
}
