/** Runs a lever's decisions through the replay engine, and gives the result as a ledger whose requests can be read. */
import { fitAssumptions } from "../../src/ledger/replay/assumptions.ts";
import { rewriteLedger } from "../../src/ledger/replay/rewrite.ts";

/** The conversations with the user's present settings. */
export const replayBaseline = (advisor, ledger, input, scenario = "expected") =>
  rewriteLedger(ledger, advisor.decide(input), fitAssumptions(ledger, scenario));

/** The conversations with the values that the input's config has as a proposal. */
export const replayProposal = (advisor, ledger, input, scenario = "expected") =>
  rewriteLedger(ledger, advisor.decide(input, { values: {} }), fitAssumptions(ledger, scenario));
