import { expect, test } from "bun:test";
import { HOOK_CLIENTS } from "../../../src/clients/table.ts";
import { priceSavings } from "../../../src/core/cost.ts";
import { createNoteTaker } from "../../../src/levers/read-gate/note-taker.ts";
import { findHolds, simulateGate } from "../../../src/levers/read-gate/simulate.ts";
import { parseConfig } from "../../../src/project/repository.ts";
import { assembleLedger, partOf, request, result } from "../../support/ledger.ts";
import { gated, lines } from "../../support/repo.ts";
import { answer, codexLogs, jsonl, OPUS, usage } from "../../support/transcripts.ts";

const takeGateNotes = createNoteTaker();

const CONFIG = "mode: redirect\ncost_gate: true\n";
const { config } = parseConfig(CONFIG);
const code = (count) => "total = total + price(order, item)\n".repeat(count);
const FILES = {
  "small.go": lines(40),
  "CLAUDE.md": code(560),
  "a.go": code(560),
  "b.go": code(400),
  "c.go": code(560),
};
/** Each read, with the size of the context at the time. In the largest, one more request costs more than a hold saves. */
const READS = [
  ["small.go", 5000],
  ["CLAUDE.md", 5000],
  ["a.go", 5000],
  ["a.go", 5000],
  ["c.go", 5000],
  ["b.go", 900_000],
];
/** What each client that keeps logs gives its hook, and the reads that are then held back. */
const CASES = {
  claude: { model: OPUS, row: (size) => answer("id", usage(0, size)), held: ["a.go", "c.go"] },
  codex: {
    model: "gpt-6.2-astra",
    row: (size) => codexLogs("id", "session", "session", { input_tokens: size }),
    held: ["a.go", "c.go"],
  },
  "copilot-cli": { model: OPUS, env: { COPILOT_CLI_BINARY_VERSION: "1.0.102" }, held: ["a.go", "c.go", "b.go"] },
};
const clients = HOOK_CLIENTS.filter(({ load }) => load.logs);

function record(client, repo, reads) {
  const events = reads.flatMap(([name, size], index) => {
    const { tool, input } = client.hooks.readCall(repo.path(name), { first: 1 });
    return [request(`${index}`, size, 0, 0, { model: CASES[client.id].model }), result(tool, input, FILES[name])];
  });
  return assembleLedger([partOf(events, { client, cwd: repo.root, noteTakers: { read_gate: takeGateNotes } })]);
}

test.each(clients.map((client) => [client.id, client]))("the hook and the simulation agree on %s", (id, client) => {
  const { model, row, env, held } = CASES[id];
  const repo = gated(CONFIG, FILES);
  const denied = READS.filter(([name, size], index) => {
    const { tool, input } = client.hooks.readCall(repo.path(name), { first: 1 });
    if (row) repo.write({ "log.jsonl": jsonl([row(size)]) });
    const own = row
      ? { model, transcript_path: repo.path("log.jsonl") }
      : { timestamp: index + 1, tool_use_id: undefined };
    return repo.hook(repo.payload(tool, input, own), { platform: client.platform, env });
  });
  const [conversation] = record(client, repo, READS);
  const simulated = findHolds(conversation.threads[0], conversation, client, config);
  expect(simulated.map(({ read }) => READS[read.step])).toEqual(denied);
  expect(denied.map(([name]) => name)).toEqual(held);
});

test("a hook that cannot weigh a read shows its loss, and the ledger is left as it was", () => {
  const savings = clients.map((client) => {
    const ledger = record(client, gated(CONFIG), [["b.go", 900_000]]);
    const before = structuredClone(ledger);
    const [saving] = priceSavings(ledger, simulateGate(ledger, { config, clients }, "expected"));
    expect(ledger).toEqual(before);
    return [client.id, Math.sign(saving)];
  });
  expect(Object.fromEntries(savings)).toEqual({ claude: 0, codex: 0, "copilot-cli": -1 });
});
