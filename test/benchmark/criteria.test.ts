import { describe, expect, test } from "bun:test";
import { Value } from "@sinclair/typebox/value";
import { CriteriaSchema, scoreAnswer } from "../../src/benchmark/criteria.ts";

const item = (more) => ({ name: "An item", description: "What a right answer says.", max_score: 1, ...more });
const criteria = (...items) => ({ type: "weighted_checklist", context: "A task.", checklist: items.map(item) });
const BUCKETS = { field: "PUBLIC_BUCKETS", expected: ["web_assets", "logs.v2"] };
const TAG = { field: "TAG", expected: ["4.18.0"] };
const scoreOf = (answer, only = BUCKETS) => scoreAnswer(answer, criteria(only)).score;

describe("reading an answer", () => {
  test.each([
    "PUBLIC_BUCKETS: web_assets, logs.v2",
    "public_buckets: LOGS.V2, Web_Assets",
    "  PUBLIC_BUCKETS :web_assets ,\tlogs.v2 ,",
    "Here it is.\r\n\r\n```\r\nPUBLIC_BUCKETS: web_assets, logs.v2\r\n```\r\n",
    "**PUBLIC_BUCKETS:** `web_assets`, `logs.v2`.",
    "- **PUBLIC_BUCKETS**: *web_assets*, _logs.v2_",
    "* __PUBLIC_BUCKETS:__ web_assets, logs.v2",
    "> 1. `PUBLIC_BUCKETS: web_assets, logs.v2.`",
    "### PUBLIC_BUCKETS: \"web_assets\", 'logs.v2'",
    "• PUBLIC_BUCKETS: “web_assets”, ‘logs.v2’",
    "PUBLIC_BUCKETS: web_assets, logs.v2, web_assets",
  ])("forgives the form of %j", (answer) => {
    expect(scoreOf(answer)).toBe(1);
  });

  test.each([
    "",
    "web_assets, logs.v2",
    "PUBLIC_BUCKETS:",
    "PUBLIC_BUCKETS: none",
    "PUBLIC_BUCKETS: webassets, logsv2",
    "PUBLIC_BUCKETS: web_assets_old, logs",
    "NOT_PUBLIC_BUCKETS: web_assets, logs.v2",
  ])("gives nothing for %j", (answer) => {
    expect(scoreOf(answer)).toBe(0);
  });

  test("takes the last line with the label", () => {
    expect(scoreOf("TAG: 4.17.2\nOn second thought:\nTAG: 4.18.0", TAG)).toBe(1);
    expect(scoreOf("TAG: 4.18.0\nOn second thought:\nTAG: 4.17.2", TAG)).toBe(0);
  });

  test("does not take a remark about the label for its line", () => {
    expect(scoreOf("TAG: 4.18.0\nA note on TAG: the parameter has no effect.", TAG)).toBe(1);
  });

  test("keeps colons and signs in a value", () => {
    expect(scoreOf("IMAGE: shop/api:1.2", { field: "IMAGE", expected: ["shop/api:1.2"] })).toBe(1);
    expect(scoreOf("PROTOCOL: 1", { field: "PROTOCOL", expected: ["-1"] })).toBe(0);
  });
});

describe("credit", () => {
  test("a missing value and a wrong one both cost", () => {
    expect(scoreOf("PUBLIC_BUCKETS: web_assets")).toBe(1 / 2);
    expect(scoreOf("PUBLIC_BUCKETS: web_assets, invoices")).toBe(1 / 3);
  });

  test("listing everything earns little", () => {
    const others = Array.from({ length: 18 }, (_, index) => `bucket_${index}`);
    expect(scoreOf(`PUBLIC_BUCKETS: web_assets, logs.v2, ${others.join(", ")}`)).toBe(0.1);
  });

  test("any spelling of a value counts, and counts once", () => {
    const modules = { field: "MODULES", expected: [["fraud", "module.fraud"], "stock"] };
    expect(scoreOf("MODULES: module.fraud, stock", modules)).toBe(1);
    expect(scoreOf("MODULES: module.fraud, fraud", modules)).toBe(1 / 2);
  });

  test("items count by their weight", () => {
    const weighted = criteria({ ...BUCKETS, max_score: 30 }, { ...TAG, max_score: 10 });
    expect(scoreAnswer("PUBLIC_BUCKETS: web_assets\nTAG: 4.18.0", weighted).score).toBe(25 / 40);
  });

  test("prose-only items are left out", () => {
    const prose = { max_score: 90, critical: true };
    expect(scoreAnswer("TAG: 4.18.0", criteria(prose, TAG))).toEqual({ score: 1, verdict: "pass" });
    expect(scoreAnswer("TAG: 4.18.0", criteria(prose))).toEqual({ score: undefined, verdict: undefined });
  });
});

describe("the verdict", () => {
  test.each([
    ["pass", "PUBLIC_BUCKETS: web_assets, logs.v2\nTAG: 4.18.0"],
    ["partial", "PUBLIC_BUCKETS: web_assets, logs.v2\nTAG: 4.17.2"],
    ["fail", "PUBLIC_BUCKETS: web_assets\nTAG: 4.18.0"],
    ["fail", "PUBLIC_BUCKETS: web_assets, logs.v2, invoices\nTAG: 4.18.0"],
  ])("with a critical item is %s for %j", (verdict, answer) => {
    expect(scoreAnswer(answer, criteria({ ...BUCKETS, critical: true }, TAG)).verdict).toBe(verdict);
  });

  test("without one is a failure only when nothing is right", () => {
    expect(scoreAnswer("PUBLIC_BUCKETS: web_assets", criteria(BUCKETS, TAG)).verdict).toBe("partial");
    expect(scoreAnswer("PUBLIC_BUCKETS: invoices", criteria(BUCKETS, TAG)).verdict).toBe("fail");
  });
});

describe("the schema", () => {
  test("accepts scored and prose-only items", () => {
    expect(Value.Check(CriteriaSchema, criteria(BUCKETS, { field: "A", expected: [["b", "c"]] }, {}))).toBe(true);
  });

  test.each([
    ["no items", criteria()],
    ["no weight", criteria({ max_score: 0 })],
    ["no expected values", criteria({ field: "TAG", expected: [] })],
    ["a value with no spelling", criteria({ field: "TAG", expected: [[]] })],
    ["a comma in a value", criteria({ field: "TAG", expected: ["a, b"] })],
    ["a colon in a label", criteria({ field: "TAG:", expected: ["a"] })],
  ])("refuses %s", (_, given) => {
    expect(Value.Check(CriteriaSchema, given)).toBe(false);
  });
});
