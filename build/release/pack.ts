/** A release folder, from binaries that are already compiled. */
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { version } from "../../package.json";
import { ROOT } from "../compile.ts";
import { EDITOR_SCHEMA } from "../config-reference.ts";
import { formulaFor } from "./formula.ts";
import { notices } from "./notices.ts";
import { archiveName, executableName, isWindows, type Target } from "./targets.ts";

export interface Addresses {
  /** Where the folder's files will be served. Without it, the formula points at the folder itself. */
  baseUrl?: string;
  homepage?: string;
}

export async function pack(
  folder: string,
  binaries: Map<Target, string>,
  { baseUrl = "", homepage }: Addresses,
): Promise<void> {
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  const sums = new Map<string, string>();
  const put = (name: string, content: string | Uint8Array, mode = 0o644): void => {
    writeFileSync(join(folder, name), content, { mode });
    sums.set(name, Bun.SHA256.hash(content, "hex"));
  };

  const texts = { LICENSE: readFileSync(join(ROOT, "LICENSE")), "THIRD-PARTY-NOTICES.txt": notices() };
  for (const [target, path] of binaries) {
    // bun-types has neither an entry's mode nor the zip format yet.
    const binary = { data: readFileSync(path), mode: 0o755 } as unknown as Blob;
    const options = (isWindows(target) ? { format: "zip" } : { compress: "gzip" }) as Bun.ArchiveOptions;
    put(archiveName(target), await new Bun.Archive({ [executableName(target)]: binary, ...texts }, options).bytes());
  }

  const installer = readFileSync(join(ROOT, "install.sh"), "utf8")
    .replace("RELEASE_URL=''", () => `RELEASE_URL='${baseUrl}'`)
    .replace("RELEASE_VERSION=''", `RELEASE_VERSION='${version}'`);
  const address = baseUrl || pathToFileURL(folder).href;
  put("install.sh", installer, 0o755);
  put("token-optimizer.rb", formulaFor(address, homepage ?? address, sums));
  put("config.schema.json", readFileSync(EDITOR_SCHEMA));
  writeFileSync(join(folder, "SHA256SUMS"), [...sums].map(([name, sum]) => `${sum}  ${name}\n`).join(""));
}
