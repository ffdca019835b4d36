/** A release folder, from binaries that are already compiled. */
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { version } from "../../package.json";
import { ROOT } from "../compile.ts";
import { EDITOR_SCHEMA } from "../config-reference.ts";
import { type Addresses, findDownloadUrl } from "./address.ts";
import { formulaFor } from "./formula.ts";
import { notices } from "./notices.ts";
import { archiveName, executableName, isWindows, type Target } from "./targets.ts";

/** Without an address, the formula points at the folder itself. */
export async function pack(folder: string, binaries: Map<Target, string>, addresses: Addresses): Promise<void> {
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  const sums = new Map<string, string>();
  const put = (name: string, content: string | Uint8Array, mode = 0o644): void => {
    writeFileSync(join(folder, name), content, { mode });
    sums.set(name, Bun.SHA256.hash(content, "hex"));
  };

  const texts = readLicences();
  for (const [target, path] of binaries) {
    const binary = asExecutable(path);
    // bun-types does not have the zip format yet.
    const options = (isWindows(target) ? { format: "zip" } : { compress: "gzip" }) as Bun.ArchiveOptions;
    put(archiveName(target), await new Bun.Archive({ [executableName(target)]: binary, ...texts }, options).bytes());
  }

  const baseUrl = findDownloadUrl(addresses, version) ?? "";
  const installer = readFileSync(join(ROOT, "install.sh"), "utf8")
    .replace("RELEASE_URL=''", () => `RELEASE_URL='${baseUrl}'`)
    .replace("RELEASE_VERSION=''", `RELEASE_VERSION='${version}'`);
  const address = baseUrl || pathToFileURL(folder).href;
  put("install.sh", installer, 0o755);
  const windowsInstaller = readFileSync(join(ROOT, "install.ps1"), "utf8")
    .replace("$ReleaseUrl = ''", () => `$ReleaseUrl = '${baseUrl}'`)
    .replace("$ReleaseVersion = ''", () => `$ReleaseVersion = '${version}'`);
  put("install.ps1", windowsInstaller);
  put("token-optimizer.rb", formulaFor(address, addresses.repository ?? address, sums));
  put("config.schema.json", readFileSync(EDITOR_SCHEMA));
  writeFileSync(join(folder, "SHA256SUMS"), [...sums].map(([name, sum]) => `${sum}  ${name}\n`).join(""));
}

export function readLicences(): { LICENSE: Buffer; "THIRD-PARTY-NOTICES.txt": string } {
  return { LICENSE: readFileSync(join(ROOT, "LICENSE")), "THIRD-PARTY-NOTICES.txt": notices() };
}

/** A file as an archive's entry that may be run. bun-types does not have an entry's mode yet. */
export function asExecutable(path: string): Blob {
  return { data: readFileSync(path), mode: 0o755 } as unknown as Blob;
}
