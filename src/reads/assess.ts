import type { Adapter, Call } from "../clients/types.ts";
import type { Project } from "../config/project.ts";
import type { Mode } from "../config/schema.ts";
import type { Env } from "../values.ts";
import { classify } from "./classify.ts";
import { type Decision, decide, type Facts } from "./decide.ts";

export interface Assessment extends Facts, Decision {}

/** Gathers the facts about a call and decides. It writes nothing; the hook and `explain` both start here. */
export async function assess(call: Call, client: Adapter, project: Project, mode: Mode, env: Env): Promise<Assessment> {
  const { config, root } = project;
  const reading = await classify(call, config, env);
  const delivery = reading.sized ? client.deliver(call, reading, env) : undefined;
  const facts = { mode, config, root, call, reading, delivery };
  return { ...facts, ...decide(facts) };
}
