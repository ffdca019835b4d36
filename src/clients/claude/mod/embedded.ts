import { packMod } from "./pack.ts" with { type: "macro" };

/** The mod, as the one module that a plugin's `hooks.json` names. */
export const MOD_TEXT: string = packMod();
