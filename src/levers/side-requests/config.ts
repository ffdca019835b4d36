import { type TProperties, Type } from "@sinclair/typebox";
import { type Client, loadCapabilities } from "../../core/client.ts";
import type { SharedConfig } from "../../core/config.ts";

export type SideRequestsConfig = SharedConfig & { side_requests_off?: string[] };

export async function loadSideRequestKeys(clients: Client[]): Promise<TProperties> {
  const able = await loadCapabilities(clients, "sideRequests");
  const ids = able.flatMap(({ sideRequests }) => sideRequests.kinds.map(({ id }) => id));
  const description = `The [side requests](levers.md#side_requests) that the client is not to send: ${ids.join(", ")}`;
  return { side_requests_off: Type.Optional(Type.Array(Type.String({ enum: ids }), { description })) };
}
