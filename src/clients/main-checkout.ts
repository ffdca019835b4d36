import { existsSync } from "node:fs";
import { join } from "node:path";
import { findMainWorktree } from "../config/locate.ts";

/** The checkout that a client takes for the main one. A worktree of a bare repository has none, and stands for itself. */
export function findMainCheckout(checkout: string): string {
  const main = findMainWorktree(checkout);
  return main && existsSync(join(main, ".git")) ? main : checkout;
}
