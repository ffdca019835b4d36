/** Keeps unused tools and descriptions out of the prefix, and gives an MCP server's instructions back before its use. */
import {
  findServerOfTool,
  INSTRUCTIONS_NOTE,
  identifyServer,
  shortenAgents,
  shortenSkills,
  shortenToolNames,
  withholdInstructions,
} from "../listings.ts";
import type { ApiMessage, Attachment, Engine, On } from "./api.ts";
import { findEffect } from "./binary.ts";
import { readOpening } from "./conversation.ts";

export function registerPrefix(on: On): void {
  on("tool.describe", async ($, e, next) => {
    const deferred = findEffect(await readOpening($), "defer_tools")?.tools ?? [];
    const described = await next(e);
    if (deferred.includes(e.tool)) return { ...described, isDeferred: true };
    if (e.tool !== "ToolSearch" || deferred.length === 0) return described;
    // The client's own list of deferred tools names ours only from the second request on.
    const names = `These are deferred too, where the session has them: ${deferred.join(", ")}.`;
    return { ...described, description: `${described.description}\n\n${names}` };
  });

  on(
    "prompt.attachment",
    { type: /^(skill_listing|agent_listing_delta|deferred_tools_delta|mcp_instructions_delta)$/ },
    async ($, e, next) => next({ ...e, text: await shortenListing($, e) }),
  );

  // The next two hooks do not call the binary, so that instructions come back even after the lever is switched off.
  on("tool.call", { tool: "ToolSearch" }, async ($, e, next) => {
    const found = await next(e);
    const unread = await listUnread($, (found.result?.matches ?? []).map(findServerOfTool), e);
    return unread.length > 0 ? { ...found, context: [...(found.context ?? []), ...unread] } : found;
  });

  // The client also runs a tool that the model calls without having loaded it.
  on("tool.check", { tool: /^(mcp__|ReadMcpResource)/ }, async ($, e, next) => {
    const verdict = await next(e);
    if (verdict.decision === "deny" || !e.tool_use_id) return verdict;
    const [unread] = await listUnread($, [findServerOfTool(e.tool) ?? identifyServer(`${e.input?.server}`)], e);
    const reason = `${unread}\n\nThis call has not run. Repeat it if these instructions allow it.`;
    return unread ? { decision: "deny", reason } : verdict;
  });
}

async function shortenListing($: Engine, { type, text, agentId }: Attachment): Promise<string> {
  const chosen = findEffect(await readOpening($), "shorten_listings");
  // On a resume the client asks again about listings that it has sent. To change one would lose the cache.
  if (!chosen || holdsText(await readContext($, agentId), text)) return text;
  if (type === "skill_listing") return shortenSkills(text, chosen.skills);
  if (type === "agent_listing_delta") return shortenAgents(text, chosen.agents);
  if (type === "deferred_tools_delta") return shortenToolNames(text, chosen.servers);

  const withTools = (await $.tool.list()).map(({ name }) => findServerOfTool(name));
  const servers = chosen.servers.filter((server) => withTools.includes(server));
  const short = withholdInstructions(text, servers);
  if (short.text === text) return text;
  // The transcript keeps only the short text, so the rest is stored for a resume in a row that the model never reads.
  const { deny } = await $.session.append({
    message: { type: "system", name: "token-optimizer-mod.instructions", content: [], data: short.withheld },
  });
  return deny ? text : short.text;
}

/** Lists the withheld instructions of these servers that the model had not yet read when it made a call. */
async function listUnread(
  $: Engine,
  servers: (string | undefined)[],
  call: { tool_use_id?: string; agentId?: string },
): Promise<string[]> {
  const rows = await $.session.messages({ name: "token-optimizer-mod.instructions" });
  const withheld = new Map(rows.flatMap(({ data }) => Object.entries(data ?? {})));
  const wanted = [...withheld].filter(([server]) => servers.includes(server));
  if (wanted.length === 0) return [];
  const context = await readContext($, call.agentId);
  // Instructions that came with another call in the same answer had not been read when this call was made.
  const made = context.findIndex((message) => holdsText([message], `${call.tool_use_id}`));
  const read = made < 0 ? context : context.slice(0, made);
  // A fork's context comes without what it inherited, and so starts with an answer. Other subagents list no server.
  if (context[0]?.role !== "assistant" && !holdsText(read, INSTRUCTIONS_NOTE)) return [];
  return wanted.flatMap(([server, instructions]) => {
    const title = `The MCP server ${server} has provided these instructions:`;
    return holdsText(read, title) ? [] : `${title}\n${instructions}`;
  });
}

/** Reads a thread's context, which is empty for a subagent that has not started. */
async function readContext($: Engine, agentId: string | undefined): Promise<ApiMessage[]> {
  const messages = await $.session.messages({ as: "api", agentId });
  return Array.isArray(messages) ? messages : [];
}

function holdsText(messages: ApiMessage[], text: string): boolean {
  return JSON.stringify(messages).includes(JSON.stringify(text).slice(1, -1));
}
