import { type TProperties, Type } from "@sinclair/typebox";
import { type Client, loadCapabilities, nameClientKey } from "../../core/client.ts";
import type { SharedConfig } from "../../core/config.ts";

export type SideRequestsConfig = SharedConfig & {
  side_requests_off?: string[];
  [key: `titles_off_${string}`]: boolean | undefined;
};

export async function loadSideRequestKeys(clients: Client[]): Promise<TProperties> {
  const able = await loadCapabilities(clients, "sideRequests");
  const ids = able.flatMap(({ sideRequests }) => sideRequests.kinds.map(({ id }) => id));
  const description = `The [side requests](levers.md#side_requests) that the client is not to send: ${ids.join(", ")}`;
  const titles = (await loadCapabilities(clients, "titles")).map((client) => [
    nameClientKey("titles_off", client),
    Type.Optional(Type.Boolean({ description: `${client.name} is not to ask for [titles](levers.md#side_requests)` })),
  ]);
  return {
    side_requests_off: Type.Optional(Type.Array(Type.String({ enum: ids }), { description })),
    ...Object.fromEntries(titles),
  };
}
