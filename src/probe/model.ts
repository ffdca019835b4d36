/** The scripted model, on loopback. It serves `probe` and the end-to-end tests alike. */
import { asFields, asText } from "../values.ts";
import { type Answer, type Driver, type ModelRequest, notFound } from "./driver.ts";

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
}

export interface ScriptedModel {
  url: string;
  turns: Turn[];
  stop(): void;
}

export function startModel(driver: Driver, script: Script): ScriptedModel {
  const turns: Turn[] = [];
  let opening: ModelRequest | undefined;
  let count = 0;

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
      };
      const thread = driver.threadOf(request, opening);
      if (!thread) return driver.respond(request, undefined, `${++count}`);
      opening ??= request;
      const answer = script[thread][turns.filter((turn) => turn.thread === thread).length] ?? "Done.";
      turns.push({ thread, model: asText(request.body.model), text });
      return driver.respond(request, answer, `${++count}`);
    },
    error: () => Response.json({}, { status: 400 }),
  });
  return { url: `http://127.0.0.1:${server.port}`, turns, stop: () => void server.stop(true) };
}
