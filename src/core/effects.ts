/** How several levers' effects on one event combine. */
import type { Effect } from "./event.ts";

/** Returns one effect of each kind. Texts and lists are joined, and the earlier of two conflicting values wins. */
export function combineEffects(effects: Effect[]): Effect[] {
  if (effects.length < 2) return effects;
  const byKind = new Map<Effect["kind"], Effect>();
  for (const effect of effects) {
    const earlier = byKind.get(effect.kind);
    byKind.set(effect.kind, earlier ? combinePair(earlier, effect) : effect);
  }
  return [...byKind.values()];
}

/** Whether an effect decides what becomes of a tool call, so that no later lever is asked about that call. */
export function settlesCall({ kind }: Effect): boolean {
  return kind === "deny" || kind === "replace_result" || kind === "assign_model";
}

function combinePair(a: Effect, b: Effect): Effect {
  if (a.kind === "tell" && b.kind === "tell") {
    return { ...a, toModel: joinTexts(a.toModel, b.toModel), toUser: joinTexts(a.toUser, b.toUser) };
  }
  if (a.kind === "follow" && b.kind === "follow") return { ...a, events: [...new Set([...a.events, ...b.events])] };
  if (a.kind === "defer_tools" && b.kind === "defer_tools")
    return { ...a, tools: [...new Set([...a.tools, ...b.tools])] };
  if (a.kind === "set_variables" && b.kind === "set_variables") return { ...a, values: { ...b.values, ...a.values } };
  if (a.kind === "steer" && b.kind === "steer")
    return { ...a, model: a.model ?? b.model, effort: a.effort ?? b.effort };
  if (a.kind === "wake" && b.kind === "wake") return { ...a, at: Math.min(a.at, b.at) };
  return a;
}

function joinTexts(...texts: (string | undefined)[]): string | undefined {
  return texts.filter(Boolean).join("\n\n") || undefined;
}
