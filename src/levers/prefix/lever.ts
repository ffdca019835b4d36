/** The text that goes with every request: tools, instructions and the list of skills. */
import type { Lever } from "../../core/lever.ts";

export const prefix: Lever = { id: "prefix", risk: "context", load: {} };
