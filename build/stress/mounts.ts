/** Small disks to fill or to make read-only. They need a mount namespace. */
import { appendFileSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { attempt } from "../../src/lib/errors.ts";
import { check } from "./site.ts";

export async function onSmallDisk(folder: string, scenario: () => Promise<string>, size = "1m"): Promise<string> {
  mkdirSync(folder, { recursive: true });
  mount("-t", "tmpfs", "-o", `size=${size}`, "tmpfs", folder);
  try {
    return await scenario();
  } finally {
    Bun.spawnSync(["umount", folder]);
  }
}

/** Fills a disk with one file, and returns its path. */
export function fillDisk(folder: string): string {
  const filler = join(folder, "filler");
  while (attempt(() => appendFileSync(filler, "x".repeat(4096)) ?? true));
  return filler;
}

export function mount(...args: string[]): void {
  const { success, stderr } = Bun.spawnSync(["mount", ...args]);
  check(success, `could not mount a disk: ${stderr}`);
}
