import { type ChildProcess, execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { promisify } from "node:util";

export const root = join(import.meta.dirname, "../..");
const program = process.env.MLV ?? join(root, "build/bin/mlv");
// Without the developer's own tokens, the server makes some and prints them.
const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith("MLV_")));

/** A lake in a temporary folder, with the real `mlv serve` on it. */
export class Lake {
  readonly folder = mkdtempSync(join(tmpdir(), "mlv-console-"));
  /** The links that the server printed. */
  link = "";
  readOnlyLink = "";
  log = "";
  private server?: ChildProcess;

  async run(...options: string[]): Promise<string> {
    const command = ["--lake", join(this.folder, "lake"), ...options];
    return (await promisify(execFile)(program, command, { env, cwd: this.folder, maxBuffer: Infinity })).stdout;
  }

  sql(text: string): Promise<string> {
    return this.run("sql", "--format", "csv", text);
  }

  async serve(port = "0", ...options: string[]): Promise<void> {
    const server = spawn(program, ["--lake", join(this.folder, "lake"), "serve", "--port", port, ...options], { env });
    this.server = server;
    server.stderr.on("data", (text) => (this.log += String(text)));
    const links: string[] = [];
    for await (const line of createInterface(server.stdout)) {
      links.push(...(/https?:\S+/.exec(line) ?? []));
      if (links.length === 2) break;
    }
    [this.link = "", this.readOnlyLink = ""] = links;
    if (!this.readOnlyLink) throw new Error(`mlv serve did not start: ${this.log}`);
  }

  /** An address in the console, with the token. */
  url(path: string): string {
    return this.link.replace("/#", () => `${path}#`);
  }

  /** What the API answers, to check what the console has stored. */
  async get(route: string): Promise<unknown> {
    const { origin, hash } = new URL(this.link);
    const headers = { Authorization: hash.replace("#token=", "Bearer ") };
    return (await fetch(`${origin}/api/v1${route}`, { headers })).json();
  }

  async stop(): Promise<void> {
    if (this.server?.kill()) await once(this.server, "exit");
  }

  async remove(): Promise<void> {
    await this.stop();
    rmSync(this.folder, { recursive: true });
  }
}
