import { expect, test } from "bun:test";
import * as fs from "node:fs";
import { join } from "node:path";
import { listMarketplaceFiles } from "../../build/marketplace.ts";
import { parseRepository, replaceAddresses } from "../../build/release/address.ts";
import { pack } from "../../build/release/pack.ts";
import { version } from "../../package.json";
import { SCRATCH } from "../support/repo.ts";

const REPOSITORY = "https://example.com/ann/tool";

test("the repository gives the scripts, the formula and the marketplace their addresses", async () => {
  const folder = join(SCRATCH, "addressed");
  await pack(folder, new Map([["darwin-arm64", import.meta.path]]), { repository: REPOSITORY });
  const read = (name) => fs.readFileSync(join(folder, name), "utf8");
  for (const name of ["install.sh", "install.ps1", "token-optimizer.rb"])
    expect(read(name)).toContain(`${REPOSITORY}/releases/download/v${version}`);
  expect(read("token-optimizer.rb")).toContain(`homepage "${REPOSITORY}"`);
  expect(listMarketplaceFiles(REPOSITORY)).toMatchObject({
    ".claude-plugin/marketplace.json": { owner: { name: "ann" } },
    "assets/plugin/.claude-plugin/plugin.json": { repository: REPOSITORY },
  });
});

test("the manual gets the address, and then a later one, and other addresses stay", () => {
  const page = "https://github.com/OWNER/REPO/releases OWNER/tap/token-optimizer https://example.com/ann/tools";
  const first = replaceAddresses(page, REPOSITORY);
  expect(first).toBe(`${REPOSITORY}/releases ann/tap/token-optimizer https://example.com/ann/tools`);
  expect(replaceAddresses(first, "https://example.com/bo/x", REPOSITORY)).toBe(
    "https://example.com/bo/x/releases bo/tap/token-optimizer https://example.com/ann/tools",
  );
});

test("an address is a repository's page, with nothing that a script would run or that is secret", () => {
  expect(parseRepository(`${REPOSITORY}.git/`)).toBe(REPOSITORY);
  for (const bad of ["ann/tool", "https://example.com/ann", `${REPOSITORY}'x`, "https://a:b@example.com/ann/tool"])
    expect(() => parseRepository(bad)).toThrow(/address|page/);
});
