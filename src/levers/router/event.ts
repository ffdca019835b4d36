/** One hook call, as the router sees it. */
import type { Project } from "../../config/project.ts";
import type { Router } from "../../core/routing.ts";
import { shortHash } from "../../lib/text.ts";
import { asText, type Env, type Fields } from "../../lib/values.ts";
import { appendLog, type Outcome, signature } from "../../store/log.ts";
import { OPENING } from "./advice.ts";
import { threadPath } from "./store.ts";
import { type Entry, enter, recall, type Standing, type Thread } from "./thread.ts";

export class RoutingEvent {
  constructor(
    readonly payload: Fields,
    readonly router: Router,
    readonly project: Project,
    readonly env: Env,
    readonly stateDir: string,
    /** Hashed. */
    readonly conversation: string,
  ) {}

  /** The client's id for the user's turn, hashed. */
  get turn(): string | undefined {
    const id = asText(this.payload[this.router.turnKey]);
    return id && shortHash(id);
  }

  get who(): string {
    return signature(this.router.id, this.conversation);
  }

  get isShadow(): boolean {
    return this.project.config.routing_mode === "shadow";
  }

  enter(entry: Entry): Standing {
    return enter(threadPath(this.stateDir, this.conversation), entry, this.project.config.routing.state_ttl_minutes);
  }

  recall(): Thread | undefined {
    return recall(threadPath(this.stateDir, this.conversation), this.project.config.routing.state_ttl_minutes);
  }

  log(outcome: Outcome, rule: string, detail: string): void {
    appendLog(this.project, { outcome, rule, detail: `${detail} ${this.who}`.trimStart(), target: "-" });
  }

  /** Notices go to the model as well, because a client without a screen shows no system message. */
  reply(advice: string, notices: string[] = []): Fields | undefined {
    if (this.isShadow || (!advice && notices.length === 0)) return undefined;
    const told = notices.join(" ");
    const additionalContext = [`${OPENING} ${advice}`.trimEnd(), told && `Tell the user: ${told}`]
      .filter(Boolean)
      .join("\n");
    return {
      ...(told && { systemMessage: `${OPENING} ${told}` }),
      hookSpecificOutput: { hookEventName: this.payload.hook_event_name, additionalContext },
    };
  }
}

/** Where nothing identifies an event, it is taken to be a new one. */
export function keyOf(id?: string, content = ""): string {
  return shortHash(id ? `${id} ${content}` : `${Date.now()} ${Bun.nanoseconds()}`);
}
