/**
 * Sets `repository` in package.json, and writes it into the manual and the plugin marketplace.
 *
 * Usage: bun run address https://github.com/OWNER/REPO
 */
import { join } from "node:path";
import manifest from "../../package.json";
import { messageOf, UserError } from "../../src/lib/errors.ts";
import { writeMarketplace } from "../marketplace.ts";
import { parseRepository, REPOSITORY, replaceAddresses } from "./address.ts";

const ROOT = join(import.meta.dir, "..", "..");

try {
  await setAddress(Bun.argv.slice(2));
} catch (error) {
  console.error(`address: ${messageOf(error)}`);
  process.exitCode = 1;
}

async function setAddress([given, ...others]: string[]): Promise<void> {
  if (!given || others.length > 0) throw new UserError("give the address of the repository's page, and nothing else");
  const repository = parseRepository(given);
  // The page on releasing explains the placeholder, so it keeps it.
  const docs = [...new Bun.Glob("docs/**/*.md").scanSync(ROOT)].filter((page) => !page.endsWith("releasing.md"));
  for (const page of ["README.md", "CHANGELOG.md", ...docs]) {
    const file = Bun.file(join(ROOT, page));
    await file.write(replaceAddresses(await file.text(), repository, REPOSITORY));
  }
  await writeMarketplace(repository);
  await Bun.write(join(ROOT, "package.json"), `${JSON.stringify({ ...manifest, repository }, null, 2)}\n`);
  console.log(`Set the address to ${repository}. Commit the changes that git status shows.`);
}
