import type { HookSearch } from "../../clients/other-hooks.ts";
import type { Adapter } from "../../core/client.ts";

/** Why an outline would not be safe here and now, if it would not. The read is then redirected. */
export async function findOutlineObstacle(
  client: Adapter,
  version: string | undefined,
  search: HookSearch,
): Promise<string | undefined> {
  const byVersion = client.outlineObstacle?.(version);
  if (byVersion) return byVersion;
  const place = await client.findOtherHook?.(search);
  return place && `${place} may have a hook that masks what is read, which an outline could bypass`;
}
