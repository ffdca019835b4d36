import { expect, test } from "bun:test";
import { isSameModel } from "../../src/core/model-names.ts";

test.each([
  ["gpt-5-mini", "gpt-5"],
  ["gpt-5", "gpt-5.4"],
  ["gpt-5-mini", "gpt-5-nano-2025-08-07"],
  ["gpt-4", "gpt-4o"],
  ["o3-mini", "o3"],
  ["claude-sonnet-4", "claude-sonnet-4-5-20250929"],
  ["claude-opus-4.6", "claude-opus-4.6-fast"],
  ["gemini-2.5-flash", "gemini-2.5-flash-lite"],
  ["haiku", "us.anthropic.claude-opus-4-6-v1:0"],
])("%s and %s are different models", (one, other) => {
  expect([isSameModel(one, other), isSameModel(other, one)]).toEqual([false, false]);
});

test.each([
  ["gpt-5-mini", "openai/gpt-5-mini-2025-08-07"],
  ["gpt-5-mini", "azure-gpt-5-mini"],
  ["gpt-5-mini", "GPT-5 mini (copilot)"],
  ["gpt-4", "gpt-4-0613"],
  ["haiku", "claude-3-5-haiku-latest"],
  ["sonnet[1m]", "claude-sonnet-5-6"],
  ["claude-sonnet-4-0", "claude-sonnet-4-20250514"],
  ["claude-haiku-4.5", "us.anthropic.claude-haiku-4-5-20251001-v1:0"],
  ["claude-haiku-4.5", "claude-haiku-4-5@20251001"],
  ["gemini-2.5-flash", "models/gemini-2.5-flash-preview-05-20"],
  ["haiku", "our-gateway-small"],
])("%s and %s are no mismatch", (one, other) => {
  expect([isSameModel(one, other), isSameModel(other, one)]).toEqual([true, true]);
});
