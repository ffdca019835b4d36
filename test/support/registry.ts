/** An npm registry on loopback that serves a folder of packed packages, and nothing else. */
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

/** `downloads` fills with the names of the packages that are fetched. */
export async function serveRegistry(folder) {
  const packages = await Promise.all(
    readdirSync(folder).map(async (file) => {
      const bytes = readFileSync(join(folder, file));
      const manifest = await (await new Bun.Archive(bytes).files("package/package.json")).values().next().value.json();
      return { file, bytes, manifest, integrity: `sha512-${Bun.SHA512.hash(bytes, "base64")}` };
    }),
  );
  const downloads = [];
  const server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    fetch({ url }) {
      const { origin, pathname } = new URL(url);
      const [, name, dash] = pathname.split("/");
      const found = packages.find(({ manifest }) => manifest.name === name);
      if (!found) return Response.json({ error: "Not found" }, { status: 404 });
      const { file, bytes, manifest, integrity } = found;
      if (dash === "-") {
        downloads.push(name);
        return new Response(bytes);
      }
      return Response.json({
        name,
        "dist-tags": { latest: manifest.version },
        // Some package managers pass over a version that is new.
        time: { [manifest.version]: "2020-01-01T00:00:00.000Z" },
        versions: { [manifest.version]: { ...manifest, dist: { tarball: `${origin}/${name}/-/${file}`, integrity } } },
      });
    },
  });
  return { url: `http://127.0.0.1:${server.port}/`, packages, downloads, stop: () => server.stop(true) };
}
