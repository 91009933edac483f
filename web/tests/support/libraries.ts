// Installs an instrumentation library for real, and runs a program with it against the recorder's mock providers.

import { execFile } from "node:child_process";
import { mkdir, readFile, rm, writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";

const ROOT = join(import.meta.dirname, "../../..");
const CACHE = join(process.env.XDG_CACHE_HOME ?? join(homedir(), ".cache"), "tellwhy-ci/libraries");

const run = promisify(execFile);

/** A call as the mock got and answered it. */
interface Served {
  model: string;
  input_tokens: number;
  output_tokens: number;
  answer: string;
}

/** The versions that were recorded. With TELLWHY_LATEST_LIBRARIES set there are none, as for a user. */
async function versionsOf(recording: string): Promise<Record<string, string>> {
  if (process.env.TELLWHY_LATEST_LIBRARIES) return {};
  const file = join(ROOT, "recordings/fixtures", recording, "versions.json");
  return JSON.parse(await readFile(file, "utf8")) as Record<string, string>;
}

/** Runs `lines` in an empty folder, where `pip` is uv's. Gives the folder, and the command that runs a program there. */
async function install(name: string, lines: string, versions: Record<string, string>) {
  const folder = join(CACHE, name.replaceAll(" ", "-"));
  await rm(folder, { recursive: true, force: true });
  await mkdir(folder, { recursive: true });
  const shell = (script: string) => run("bash", ["-ec", script], { cwd: folder });

  if (lines.startsWith("npm ")) {
    // npm installs the version that package.json has for a name.
    const named = Object.entries(versions).filter(([name]) => lines.split(" ").includes(name));
    await writeFile(join(folder, "package.json"), JSON.stringify({ dependencies: Object.fromEntries(named) }));
    await shell(`export npm_config_ignore_scripts=true npm_config_audit=false npm_config_fund=false\n${lines}`);
    return { folder, command: ["node", "app.mjs"] as const };
  }
  const pins = Object.entries(versions).map(([name, version]) => `${name}==${version}\n`);
  await writeFile(join(folder, "constraints.txt"), pins.join(""));
  await shell(`
    ln -s '${ROOT}/sdks' sdks
    uv venv --python python3
    export VIRTUAL_ENV=.venv UV_CONSTRAINT=constraints.txt
    pip() { uv pip "$@"; }
    ${lines}`);
  return { folder, command: [".venv/bin/python", "app.py"] as const };
}

/** Installs with `lines`, runs `program`, and gives the model calls that it made. */
export async function installAndRun(name: string, recording: string, lines: string, program: string) {
  const { folder, command } = await install(name, lines, await versionsOf(recording));
  await writeFile(join(folder, command[1]), program);
  const provide = join(ROOT, "recordings/recorder/provide.py");
  const { stdout } = await run("python3", ["-B", provide, ...command], { cwd: folder });
  return (JSON.parse(stdout) as { calls: Served[] }).calls;
}
