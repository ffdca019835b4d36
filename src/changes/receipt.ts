import { type Static, Type } from "@sinclair/typebox";
import { DATA_DIR } from "../core/project.ts";
import { MARKER } from "./ownership.ts";

export const RECEIPT = `${DATA_DIR}/install.json`;

/**
 * What `remove` needs, beyond hashes, to put the repository back as it was. It is committed, so it is untrusted:
 * it only answers questions about paths that the code supplies.
 */
export const ReceiptSchema = Type.Object({
  marker: Type.String({ default: MARKER }),
  version: Type.Literal(1),
  clients: Type.Array(Type.String()),
  /** Shared files and folders that did not exist. */
  created: Type.Array(Type.String()),
  /** For each settings file, the empty container that our entry went into; under `file#event` for a second entry. */
  blanks: Type.Record(
    Type.String(),
    Type.Object({ depth: Type.Integer(), gap: Type.String({ pattern: "^\\uFEFF?[ \\t\\r\\n]*$" }) }),
  ),
  /** Keys that setup set in a config of the user's own, as YAML source. `was` is absent if the key was. */
  config: Type.Record(Type.String(), Type.Object({ was: Type.Optional(Type.String()), now: Type.String() })),
});

export type Receipt = Static<typeof ReceiptSchema>;
