import type { Check } from "./lifecycle.ts";

export function ok(label: string, value: string): Check {
  return { label, value, status: "ok" };
}

export function warning(label: string, value: string, fix: string): Check {
  return { label, value, status: "warning", fix };
}

/** Something that keeps the product from working. One of these makes `doctor` exit 1. */
export function broken(label: string, value: string, fix: string): Check {
  return { label, value, status: "broken", fix };
}
