/** pi names a log `<time>_<session id>.jsonl`. The logs of its subagents go in a folder of the same name. */

const SESSION_NAME = /^(\d{4}-\d\d-\d\dT\d\d)-(\d\d)-(\d\d)-(\d{3}Z)_(.+?)(?:\.jsonl)?$/;

export function parseSessionName(name: string): { id: string; time: number } | undefined {
  const [, hour, minute, second, rest, id] = SESSION_NAME.exec(name) ?? [];
  return id ? { id, time: Date.parse(`${hour}:${minute}:${second}.${rest}`) } : undefined;
}
