import { expect, test } from "bun:test";
import { gated } from "../support/repo.ts";
import { Thread } from "../support/routing.ts";

const sidesIn = (repo) =>
  repo.log().flatMap(([, outcome, , detail]) => detail.match(/group=\w+/)?.map((side) => `${outcome} ${side}`) ?? []);

test.each([
  [100, "holdout"],
  [1, "gated"],
])("with a holdout of %d, the router's conversation is logged once as %s", (percent, side) => {
  const thread = new Thread();
  const { repo } = thread;
  repo.write({ ".token-optimizer.yaml": `holdout_percent: ${percent}\n${repo.read(".token-optimizer.yaml")}` });
  const replies = [thread.say("spawn opus agent"), thread.say("It keeps failing")];
  expect(replies.some(Boolean)).toBe(side === "gated");
  expect(sidesIn(repo)).toEqual([`assigned group=${side}`]);
});

test("a conversation that nothing would change is on neither side", () => {
  const { repo } = new Thread("", "shadow");
  repo.write({ ".token-optimizer.yaml": `holdout_percent: 50\n${repo.read(".token-optimizer.yaml")}` });
  repo.reply({ ...repo.payload("Read", {}), hook_event_name: "UserPromptSubmit", prompt: "It keeps failing" });
  const audited = gated("mode: audit\nholdout_percent: 100");
  audited.readFile("big.txt");
  expect([repo.log().length, audited.log().length]).toEqual([1, 1]);
  expect([sidesIn(repo), sidesIn(audited)]).toEqual([[], []]);
});
