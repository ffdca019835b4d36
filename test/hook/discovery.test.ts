import { expect, test } from "bun:test";
import { gated } from "../support/repo.ts";

const EXPLORE = { subagent_type: "Explore", prompt: "A private question.", description: "Look" };

test.each([
  ["mode: redirect", "Agent", "haiku"],
  ["mode: outline\nworker_model: sonnet", "Task", "sonnet"],
  ["mode: redirect\nworker_model: claude-haiku-5-5", "Agent", "haiku"],
])("with %j, an Explore started by %s gets %s, and no permission", (config, tool, model) => {
  const repo = gated(config);
  expect(repo.reply(repo.payload(tool, EXPLORE))).toEqual({
    hookSpecificOutput: { hookEventName: "PreToolUse", updatedInput: { ...EXPLORE, model } },
  });
  expect(repo.outcomes()).toEqual(["explore_routed route_explore"]);
  expect(repo.log().join()).not.toContain("private");
});

test.each([
  ["mode: audit", {}, []],
  ["mode: redirect\nroute_explore: false", {}, []],
  ["mode: redirect", { model: "opus" }, []],
  ["mode: redirect", { subagent_type: "general-purpose" }, []],
  ["mode: redirect\nworker_model: my-gateway-model", {}, ["audit worker_model_not_alias"]],
])("with %j and %j the call is left alone", (config, change, outcomes) => {
  const repo = gated(config);
  expect(repo.reply(repo.payload("Agent", { ...EXPLORE, ...change }))).toBeUndefined();
  expect(repo.outcomes()).toEqual(outcomes);
});
