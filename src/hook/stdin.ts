import { UserError } from "../errors.ts";

const MAX_PAYLOAD_BYTES = 16 * 1024 * 1024;

/** All of stdin. It gives up as soon as the payload is over 16 MB. */
export async function readStdin(what = "the payload"): Promise<string> {
  const reader = Bun.stdin.stream().getReader();
  const decoder = new TextDecoder();
  let text = "";
  let bytes = 0;
  for (let next = await reader.read(); !next.done; next = await reader.read()) {
    bytes += next.value.length;
    if (bytes > MAX_PAYLOAD_BYTES) throw new UserError(`${what} is over 16 MB`);
    text += decoder.decode(next.value, { stream: true });
  }
  return text;
}
