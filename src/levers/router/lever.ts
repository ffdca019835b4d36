/** Chooses a model and an effort for each prompt, and holds subagents and, if asked, the main thread to what it chose. */
import type { StateFile } from "../../core/lever.ts";
import type { LedgerLever } from "../../ledger/capabilities.ts";
import type { RouterConfig } from "./config.ts";

/** Every task name that the router gives out starts with this. */
export const TASK_PREFIX = "route_";

/** Pins, the user's own model and catalogues are kept this long, since they must outlast a pause and rarely change. */
const LONG_DAYS = 90;
const THREAD_FILE: StateFile = { name: /^[0-9a-f]{16}\.route$/, start: /^\n\{"/ };
export const PIN_FILE: StateFile = { name: /^[0-9a-f]{16}\.pin$/, start: /^\{"(model|effort)":"/, days: LONG_DAYS };
export const STEERING_FILE: StateFile = { name: /^[0-9a-f]{16}\.steering$/, start: /^\{"turn":"/, days: LONG_DAYS };
export const CATALOGUE_FILE: StateFile = {
  name: /^[a-z]+\.models$/,
  start: /^\{(\}$|"[^"]+":\["(low|medium|x?high|max|ultra)")/,
  days: LONG_DAYS,
};

export const router: LedgerLever<RouterConfig> = {
  id: "router",
  risk: "quality",
  stateFiles: [THREAD_FILE, PIN_FILE, STEERING_FILE, CATALOGUE_FILE],
  // A config that does not parse has no mode. It counts as on, as only `setup --routing` makes a client send us
  // prompts.
  isOn: ({ config, problems }, event) =>
    event?.kind === "open" || event?.kind === "request"
      ? config.main_thread !== "off"
      : config.routing_mode !== "off" ||
        problems.some(({ severity, key }) => severity === "error" && (!key || key === "routing_mode")),
  onlyWatches: ({ config }) => config.routing_mode !== "on",
  reactsTo: (event) =>
    event.kind === "tool"
      ? event.request.kind === "spawn" && event.request.label.includes(TASK_PREFIX)
      : event.kind === "prompt" || event.kind === "session" || event.kind === "open" || event.kind === "request",
  load: {
    config: async (clients) => (await import("./config.ts")).declareRouterKeys(clients),
    hook: async () => (await import("./hook.ts")).routeEvent,
    notes: async () => (await import("./notes.ts")).startRouteNotes,
    advisor: async (clients) => (await import("./advisor.ts")).loadRouterAdvisor(clients),
    trial: async () => (await import("./trial.ts")).planRouterTrial,
    report: async () => (await import("./report.ts")).routerReporter,
    status: async () => (await import("./status.ts")).describeRouterStatus,
    install: async (clients) => (await import("./install.ts")).createRouterInstaller(clients),
    checks: async () => (await import("./checks.ts")).checkRouter,
  },
};
