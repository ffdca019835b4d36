/** Whether the organisation's policy is in effect on this machine. */
import { locateProblems } from "../config/problems.ts";
import { broken, type Check, ok, warning } from "../core/check.ts";
import { ORGANISATION_CONFIG } from "../core/organisation.ts";
import { inspectPolicy, type PolicyLeverState } from "../install/policy-state.ts";
import { messageOf } from "../lib/errors.ts";
import { dayOf } from "../lib/local-time.ts";
import type { Env } from "../lib/values.ts";
import { openUser, readOrganisationConfig } from "../project/user.ts";
import { readInstalledPolicy } from "../store/policy-record.ts";
import { checkBinary } from "./hook.ts";

const ASK = "ask your administrator to";

/** Checks the policy. The list is empty on a machine without the organisation's files. */
export async function checkPolicy(env: Env): Promise<Check[]> {
  const organisation = readOrganisationConfig();
  const problems = locateProblems({ ...openUser(env), problems: organisation?.problems ?? [] }).map(
    ({ severity, message }) => (severity === "error" ? broken : warning)("organisation", message, `${ASK} correct it`),
  );
  const checks = organisation && problems.length === 0 ? [ok("organisation", ORGANISATION_CONFIG)] : problems;
  try {
    const policy = readInstalledPolicy();
    const states = policy ? await inspectPolicy(policy, env) : [];
    const binary = states.some(({ callsBinary }) => callsBinary) ? [checkBinary(env)] : [];
    return [...checks, ...(await Promise.all(states.map((state) => checkLever(state, env)))), ...binary];
  } catch (error) {
    return [...checks, broken("policy", messageOf(error), `${ASK} install the policy again`)];
  }
}

async function checkLever({ entry, client, missing, ownKey, isByMod }: PolicyLeverState, env: Env): Promise<Check> {
  const label = `${entry.lever} on ${client.id}`;
  if (missing.length > 0) {
    const value = `the managed settings that ${client.name} applies lack ${missing.join(" and ")}`;
    return broken(
      label,
      value,
      `${ASK} install the policy's ${client.id} folder, or merge it into the policy that is in use`,
    );
  }
  if (ownKey) return ok(label, `left to ${ownKey} in your own config`);
  const obstacle = isByMod && (await client.load.mod?.())?.findObstacle(env);
  if (obstacle) return warning(label, `the policy cannot apply it: ${obstacle}`, "remove that cause");
  return ok(label, `${entry.change}, since ${dayOf(Date.parse(entry.applied_utc))}`);
}
