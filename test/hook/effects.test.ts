import { expect, test } from "bun:test";
import { parseEvent, writeReply } from "../../src/clients/shared/events.ts";
import { findHookClient } from "../../src/clients/table.ts";

const claude = findHookClient("claude");
const fromMod = (kind, protocol = 1) => parseEvent({ hook_event_name: "Mod", protocol, facts: { kind } }, claude, {});

test("levers' effects for the mod combine, and the earlier of two values stands", () => {
  const effects = [
    { kind: "set_variables", values: { A: "first" } },
    { kind: "defer_tools", tools: ["X"] },
    { kind: "follow", events: ["idle"] },
    { kind: "steer", effort: "low" },
    { kind: "wake", at: 9 },
    { kind: "set_variables", values: { A: "second", B: "only" } },
    { kind: "defer_tools", tools: ["X", "Y"] },
    { kind: "follow", events: ["request", "idle"] },
    { kind: "steer", model: "m", effort: "max" },
    { kind: "wake", at: 5 },
  ];
  expect(writeReply(effects, fromMod("open"), claude).effects).toEqual([
    { kind: "set_variables", values: { A: "first", B: "only" } },
    { kind: "defer_tools", tools: ["X", "Y"] },
    { kind: "follow", events: ["idle", "request"] },
    { kind: "steer", model: "m", effort: "low" },
    { kind: "wake", at: 5 },
  ]);
  expect(writeReply([], fromMod("open"), claude)).toBeUndefined();
});

test("a hook's reply carries every lever's words beside a denial, and nothing that only a mod can do", () => {
  const call = parseEvent({ tool_name: "Read", tool_input: { file_path: "a" } }, claude, {});
  const effects = [
    { kind: "tell", toUser: "One." },
    { kind: "ping" },
    { kind: "tell", toUser: "Two.", toModel: "Note." },
    { kind: "deny", reason: "No." },
  ];
  expect(writeReply(effects, call, claude)).toMatchObject({
    systemMessage: "One.\n\nTwo.",
    hookSpecificOutput: { additionalContext: "Note.", permissionDecision: "deny", permissionDecisionReason: "No." },
  });
  expect(writeReply([{ kind: "ping" }], call, claude)).toBeUndefined();
});

test("a mod of another protocol is ignored, and a mod cannot pose as a tool call", () => {
  expect([fromMod("open", 2), fromMod("tool")]).toEqual([undefined, undefined]);
});
