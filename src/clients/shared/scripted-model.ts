/** The scripted model, on loopback. It serves `probe` and the end-to-end tests alike. */
import { type Answer, type Driver, type ModelRequest, notFound, type ScriptedUsage } from "../../core/driver.ts";
import { asFields, asText } from "../../lib/values.ts";

export interface Script {
  main: Answer[];
  worker: Answer[];
}

/** A turn that the client asked for. */
export interface Turn {
  thread: keyof Script;
  model: string | undefined;
  /** The request's body as it was sent: everything that the model would have seen. */
  text: string;
  usage: ScriptedUsage;
}

export interface ScriptedModel {
  url: string;
  turns: Turn[];
  stop(): void;
}

const OUTPUT_TOKENS = 40;

export function startModel(driver: Driver, script: Script): ScriptedModel {
  const turns: Turn[] = [];
  let opening: ModelRequest | undefined;

  const server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    async fetch(incoming) {
      if (incoming.method !== "POST") return notFound();
      const text = await incoming.text();
      const request = {
        path: new URL(incoming.url).pathname,
        headers: incoming.headers,
        body: asFields(JSON.parse(text)),
        usage: { input: Math.ceil(text.length / 4), cached: 0, output: OUTPUT_TOKENS },
      };
      const id = crypto.randomUUID().replaceAll("-", "").slice(0, 20);
      const thread = driver.threadOf(request, opening);
      if (!thread) return driver.respond(request, undefined, id);
      opening ??= request;
      const earlier = turns.filter((turn) => turn.thread === thread);
      const usage = { ...request.usage, cached: Math.min(request.usage.input, earlier.at(-1)?.usage.input ?? 0) };
      turns.push({ thread, model: asText(request.body.model), text, usage });
      return driver.respond({ ...request, usage }, script[thread][earlier.length] ?? "Done.", id);
    },
    error: () => Response.json({}, { status: 400 }),
  });
  return { url: `http://127.0.0.1:${server.port}`, turns, stop: () => void server.stop(true) };
}
