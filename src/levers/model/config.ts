import type { TProperties } from "@sinclair/typebox";
import { declareModelKeys } from "../../config/model-settings.ts";
import type { Client } from "../../core/client.ts";
import { identifier } from "../../core/config-keys.ts";

export function declareKeys(clients: Client[]): Promise<TProperties> {
  return declareModelKeys("model", clients, ({ name }) =>
    identifier({ description: `The model that ${name} starts with. Set by \`optimize --with model\`` }),
  );
}
