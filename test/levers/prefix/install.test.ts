import { expect, test } from "bun:test";
import { applySteps } from "../../../src/changes/plan.ts";
import { USER_CONFIG } from "../../support/folders.ts";
import { setupPlan, userWide } from "../../support/install.ts";
import { Repo } from "../../support/repo.ts";

const SETTINGS = "../home/.claude/settings.json";

function setUp(repo, config) {
  repo.write({ [USER_CONFIG]: `version: 1\n${config}\n` });
  applySteps(setupPlan(userWide(repo), "claude").steps);
  return repo.json(SETTINGS);
}

test("a skill that leaves the config gets its description back, and the user's own override stays", () => {
  const repo = new Repo({ [SETTINGS]: '{ "skillOverrides": { "run": "off" } }' });
  expect(setUp(repo, "name_only_skills_claude: [run, loop, init]").skillOverrides).toEqual({
    run: "off",
    loop: "name-only",
    init: "name-only",
  });
  expect(setUp(repo, "name_only_skills_claude: [init]").skillOverrides).toEqual({ run: "off", init: "name-only" });
});

test("tool search stays off once the user has switched it off again", () => {
  const repo = new Repo({ [SETTINGS]: '{ "env": { "ENABLE_TOOL_SEARCH": "false" } }' });
  const search = () => setUp(repo, "undone_bloat_claude: [tool_search]").env.ENABLE_TOOL_SEARCH;
  expect(search()).toBe("true");
  repo.edit(SETTINGS, (text) => text.replace('"true"', '"false"'));
  expect([search(), search()]).toEqual(["false", "false"]);
});
