import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { signAdHoc, verifySignature } from "../../build/release/macos-signature.ts";

const CODE_BYTES = 10_000;

/** A Mach-O file of three pages, with code, link data, and at its end the place of a signature. */
function makeExecutable() {
  const file = Buffer.alloc(CODE_BYTES + 16, "code");
  const put = (offset, ...words) => {
    for (const [index, word] of words.entries()) file.writeUInt32LE(word, offset + 4 * index);
  };
  const putSegment = (offset, name, start, size) => {
    put(offset, 0x19, 72, 0, 0, 0, 0, 0, 0, size, 0, start, 0, size, 0);
    file.write(name, offset + 8);
  };
  put(0, 0xfeedfacf, 0x1000007, 3, 2, 3, 160, 0, 0);
  putSegment(32, "__TEXT", 0, 8192);
  putSegment(104, "__LINKEDIT", 8192, file.length - 8192);
  put(176, 0x1d, 16, CODE_BYTES, 16);
  return file;
}

const SIGNED = signAdHoc(makeExecutable(), "sample");
const verify = (file) => () => verifySignature(file, "sample");

test("a signature ends with each page's SHA-256, and the last segment reaches the end of the file", () => {
  const pages = [0, 4096, 8192].map((start) => SIGNED.subarray(start, Math.min(start + 4096, CODE_BYTES)));
  expect(SIGNED.subarray(-96).toString("hex")).toBe(pages.map((page) => Bun.SHA256.hash(page, "hex")).join(""));
  expect(SIGNED.readUInt32LE(104 + 48)).toBe(SIGNED.length - 8192);
  expect(verify(SIGNED)).not.toThrow();
  expect(signAdHoc(SIGNED, "sample")).toEqual(SIGNED);
});

test("any changed byte after the load commands is caught, and its page is named", () => {
  fc.assert(
    fc.property(fc.integer({ min: 192, max: CODE_BYTES - 1 }), fc.integer({ min: 1, max: 255 }), (offset, bits) => {
      const changed = Buffer.from(SIGNED);
      changed[offset] ^= bits;
      expect(verify(changed)).toThrow(`page ${Math.floor(offset / 4096)} does not match`);
    }),
    { seed: 1, examples: [[CODE_BYTES - 1, 1]] },
  );
});

test("a signature that was left over from before the file grew is caught", () => {
  const grown = Buffer.concat([SIGNED.subarray(0, CODE_BYTES), Buffer.alloc(4096), SIGNED.subarray(CODE_BYTES)]);
  grown.writeUInt32LE(CODE_BYTES + 4096, 176 + 8);
  expect(verify(grown)).toThrow("a file of another size");
  expect(verify(signAdHoc(grown, "sample"))).not.toThrow();
});

test.each([
  ["no hashes", makeExecutable()],
  ["does not end the file", Buffer.concat([SIGNED, Buffer.from("more")])],
  ["does not end the file", SIGNED.subarray(0, -1)],
  ["not a signed executable", Buffer.from("#!/bin/sh\n")],
])("a file is refused: %s", (cause, file) => {
  expect(verify(file)).toThrow(cause);
});
