/** The sentences with which a user steers the router. Each must be a command: a clause that starts with its verb. */
import { EFFORTS } from "../../../core/model-settings.ts";
import { findTextAfter, has, isOneOf } from "./words.ts";

/** A model and an effort as the user wrote them. Either may be missing or unknown. */
export interface Named {
  model: string | undefined;
  effort: string | undefined;
}

export type Control = { kind: "unpin" | "stay" } | ({ kind: "pin" | "choose" | "spawn" } & Named);

/** "model" where the prompt also says that a model is meant, so that a name which we do not know is an error. */
type Lasting = boolean | "model";

const LEAD_INS =
  "please,pls,ok,okay,now,just,also,so,first,hey,lets,can you,could you,would you,i want you to,id like you to," +
  "from now on,for this thread,for this session,for this turn,for this one,this time,kindly";
const UNPINS =
  "clear the model pin,clear model pin,clear my model pin,remove the model pin,lift the model pin,drop the model pin," +
  "unpin the model,resume automatic routing,resume auto routing,resume auto-routing";
const STAYS =
  "do it yourself,do this yourself,handle this yourself,handle it yourself,stay in the parent,stay in the main thread," +
  "keep it in the main thread,keep this in the main thread,keep this in the parent,keep it in the parent";
const FORBIDS = "dont,not,never,no,without,avoid,mustnt,shouldnt";
/**
 * The words that may stand between a negation and the agents that it forbids, as in "I don't want you to use any
 * subagents".
 */
const FORBID_LINKS = "want,need,for,you,to,use,using,start,launch,create,ever,any,a,an,other,more,child,sub";
const DELEGATION = "delegat*,subagent*,sub-agent*,spawn*,agent,agents";
const PINS =
  "use only,only use,always use,keep using,continue using,stick to,stick with,stay on,pin the model to,pin to,pin";
const LASTING = "for this thread,for this session,for this conversation,for the rest of,from now on";
const USES = "use,switch to,run this on,run it on,route this to,do this with,do this on";
const SPAWNS = "spawn,start,launch,use,run,delegate this to,delegate it to,delegate to,hand this to,have,ask";
const AGENT = "agent,subagent,sub-agent";
const FAMILIES = "luna,terra,sol,astra,haiku,sonnet,opus,fable,economy,cheap,cheapest";
const ARTICLES = "a,an,the,one,single,new,model";
const LINKS = "/,at,with,on,model";
const SEQUELS =
  "for,to,in,here,only,please,now,instead,from,this,on,agent,subagent,sub-agent,effort,reasoning,mode,tier";
const VERBS =
  "use,only,always,keep,continue,stick,stay,pin,switch,run,route,do,spawn,start,launch,delegate,hand,have,ask";
const MAX_NAME_LENGTH = 40;

/** Every control has one of these phrases, so a passage that has none can be passed over. */
export const CONTROL_CUES = `${UNPINS},${STAYS},${DELEGATION},${PINS},${LASTING},${FAMILIES},gpt,claude,switch`;

/** Strips leading words such as "please" from a clause. */
export function stripLeadIns(clause: string): string {
  let rest = clause;
  for (let leads = 0; leads < 4; leads++) {
    const next = findTextAfter(rest, LEAD_INS);
    if (!next) break;
    rest = next;
  }
  return rest;
}

/** Whether anything in the prompt makes a choice of model a lasting one. */
export function asksToLast(words: string): Lasting {
  return has(words, "switch the current model,switch the model,switch models") ? "model" : has(words, LASTING);
}

export function findControl(clause: string, lasting: Lasting): Control | undefined {
  if (findTextAfter(clause, UNPINS)) return { kind: "unpin" };
  if (findTextAfter(clause, STAYS) || forbidsChildren(clause)) return { kind: "stay" };
  if (!isOneOf(clause.slice(1, clause.indexOf(" ", 1)), VERBS)) return undefined;

  const oneTurn = has(clause, "for this turn,for this one,this time,for this prompt");
  const pinned = parseNamed(
    findTextAfter(clause, PINS) ?? (lasting ? findTextAfter(clause, USES) : undefined),
    lasting === "model",
  );
  if (pinned && !isOneOf(pinned.next, AGENT) && (pinned.model ?? (lasting && pinned.effort))) {
    return { kind: oneTurn ? "choose" : "pin", model: pinned.model, effort: pinned.effort };
  }
  const child = parseNamed(findTextAfter(clause, SPAWNS));
  const isAsked =
    child?.model !== undefined || findTextAfter(clause, "spawn,launch,delegate") || child?.next !== "agent";
  if (child && isOneOf(child.next, AGENT) && isAsked)
    return { kind: "spawn", model: child.model, effort: child.effort };
  const chosen = parseNamed(findTextAfter(clause, USES));
  return chosen?.model ? { kind: "choose", model: chosen.model, effort: chosen.effort } : undefined;
}

/** Whether a clause only accompanies a control, and asks for no work. */
export function isControlAside(clause: string): boolean {
  return Boolean(findTextAfter(clause, "do not switch,dont switch,never switch"));
}

function forbidsChildren(clause: string): boolean {
  if (!has(clause, DELEGATION)) return false;
  const words = clause.split(" ").filter((word) => !isOneOf(word, FORBID_LINKS));
  return words.some((word, at) => isOneOf(word, FORBIDS) && has(` ${words[at + 1]} `, DELEGATION));
}

/** Reads "Sol/xhigh", "the sol model at high effort" and the like. `next` is the word after them. */
function parseNamed(text: string | undefined, isOfModels = false): (Named & { next: string | undefined }) | undefined {
  if (text === undefined) return undefined;
  const words = text.slice(0, 200).replaceAll("/", " / ").split(" ").filter(Boolean);
  while (isOneOf(words[0], ARTICLES)) words.shift();
  const [first = "", second, third] = words;
  const isUnknownPair = second === "/" && (isOfModels || parseEffort(third) !== undefined) && !parseEffort(first);
  const isModel = isOneOf(first, FAMILIES) || first.startsWith("gpt-") || first.startsWith("claude-") || isUnknownPair;
  const model = isModel ? words.shift()?.slice(0, MAX_NAME_LENGTH) : undefined;

  let effort: string | undefined;
  if (words[0] === "/") {
    const written = words.splice(0, isOneOf(words[1], SEQUELS) ? 1 : 2)[1];
    effort = parseEffort(written) ?? written?.slice(0, MAX_NAME_LENGTH);
  } else {
    if (words[0] === "model") words.shift();
    const at = Number(isOneOf(words[0], LINKS));
    effort = parseEffort(words[at]);
    if (effort) words.splice(0, at + 1);
  }
  while (isOneOf(words[0], "effort,reasoning")) words.shift();
  const [next, link, late] = words;
  if (isOneOf(next, AGENT) && isOneOf(link, LINKS)) effort ??= parseEffort(late);
  // In "use haiku format", haiku is no model.
  const standsAlone = next === undefined || isOneOf(next, SEQUELS) || isOneOf(next, LINKS) || (model && effort);
  return standsAlone ? { model, effort, next } : undefined;
}

function parseEffort(word: string | undefined): string | undefined {
  const plain = word?.replace("_", "").replace("-", "").replace("extra", "x");
  return EFFORTS.find((effort) => effort === plain);
}
