import { type TProperties, Type } from "@sinclair/typebox";
import { declareModelKeys } from "../../config/model-settings.ts";
import type { Client } from "../../core/client.ts";

export function declareKeys(clients: Client[]): Promise<TProperties> {
  return declareModelKeys("effort", clients, ({ name }) =>
    Type.String({
      enum: ["low", "medium", "high", "xhigh"],
      description: `The reasoning effort of ${name}. Set by \`optimize --with effort\``,
    }),
  );
}
