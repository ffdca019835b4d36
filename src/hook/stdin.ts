import { UserError } from "../errors.ts";

const MAX_PAYLOAD_BYTES = 16 * 1024 * 1024;

/** All of stdin. It gives up as soon as the payload is over 16 MB. */
export async function readStdin(): Promise<string> {
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  for await (const chunk of Bun.stdin.stream()) {
    bytes += chunk.length;
    if (bytes > MAX_PAYLOAD_BYTES) throw new UserError("the payload is over 16 MB");
    chunks.push(chunk);
  }
  return new TextDecoder().decode(Buffer.concat(chunks));
}
