/**
 * The code signature of a macOS executable. macOS kills a process when a page that it loads does not match the hash in
 * the signature, so a release checks them all, on whichever system it is made.
 */
import { UserError } from "../../src/lib/errors.ts";

// A Mach-O file's header and load commands are little-endian, and its signature is big-endian.
const MACH_O_64 = 0xfeedfacf;
const HEADER_BYTES = 32;
const SEGMENT_COMMAND = 0x19;
const SIGNATURE_COMMAND = 0x1d;
const SEGMENT = { name: 8, memorySize: 32, fileOffset: 40, fileSize: 48 };
const SIGNATURE = { offset: 8, size: 12 };
const MEMORY_PAGE_BYTES = 16_384;

/** A signature is a list of blobs. Each code directory among them has a hash for every page. */
const BLOB_LIST = 0xfade0cc0;
const CODE_DIRECTORY = 0xfade0c02;
const LIST = { count: 8, entries: 12, entryBytes: 8 };
const DIRECTORY = {
  version: 8,
  flags: 12,
  hashes: 16,
  identifier: 20,
  pages: 28,
  signedBytes: 32,
  hashBytes: 36,
  hashType: 37,
  pageShift: 39,
  codeSize: 72,
  codeFlags: 80,
  end: 88,
};
const HASH_TYPES: Record<number, "sha1" | "sha256"> = { 1: "sha1", 2: "sha256" };

/** What a linker writes: no certificate, and SHA-256 over pages of 4 KiB. */
const AD_HOC = { version: 0x20400, flags: 0x20002, hashType: 2, hashBytes: 32, pageShift: 12, isMainProgram: 1n };

/** Throws unless the signature covers every byte before it, and each page has its hash. */
export function verifySignature(file: Buffer, name: string): void {
  const fail = (cause: string): UserError => new UserError(`macOS would refuse ${name}: ${cause}`);
  const command = listCommands(file).find((one) => one.readUInt32LE() === SIGNATURE_COMMAND);
  if (!command) throw fail("it is not a signed executable");
  const start = command.readUInt32LE(SIGNATURE.offset);
  if (start + command.readUInt32LE(SIGNATURE.size) !== file.length) throw fail("its signature does not end the file");
  const directories = listBlobs(file.subarray(start)).filter((blob) => blob.readUInt32BE() === CODE_DIRECTORY);
  if (directories.length === 0) throw fail("its signature has no hashes");
  for (const directory of directories) {
    const hashes = hashPages(file.subarray(0, start), directory);
    if (
      directory.readUInt32BE(DIRECTORY.signedBytes) !== start ||
      directory.readUInt32BE(DIRECTORY.pages) !== hashes.length
    )
      throw fail("its signature is for a file of another size");
    const signed = directory.subarray(directory.readUInt32BE(DIRECTORY.hashes));
    const page = hashes.findIndex(
      (hash, index) => !hash.equals(signed.subarray(index * hash.length, (index + 1) * hash.length)),
    );
    if (page >= 0) throw fail(`page ${page} does not match its signature`);
  }
}

/** The file with an ad-hoc signature in place of its own. That needs no Apple account, and no Mac. */
export function signAdHoc(file: Buffer, identifier: string): Buffer {
  const former = listCommands(file).find((one) => one.readUInt32LE() === SIGNATURE_COMMAND);
  if (!former) throw new UserError(`${identifier} has no place for a signature`);
  const start = former.readUInt32LE(SIGNATURE.offset);
  const pages = Math.ceil(start / 2 ** AD_HOC.pageShift);
  const hashesOffset = DIRECTORY.end + Buffer.byteLength(identifier) + 1;
  const listBytes = LIST.entries + LIST.entryBytes;
  const size = listBytes + hashesOffset + pages * AD_HOC.hashBytes;
  const signed = Buffer.concat([file.subarray(0, start)], start + size);

  const list = signed.subarray(start);
  list.writeUInt32BE(BLOB_LIST);
  list.writeUInt32BE(size, 4);
  list.writeUInt32BE(1, LIST.count);
  list.writeUInt32BE(listBytes, LIST.entries + 4);

  const directory = list.subarray(listBytes);
  directory.writeUInt32BE(CODE_DIRECTORY);
  directory.writeUInt32BE(directory.length, 4);
  for (const field of ["version", "flags"] as const) directory.writeUInt32BE(AD_HOC[field], DIRECTORY[field]);
  for (const field of ["hashBytes", "hashType", "pageShift"] as const)
    directory.writeUInt8(AD_HOC[field], DIRECTORY[field]);
  directory.writeUInt32BE(hashesOffset, DIRECTORY.hashes);
  directory.writeUInt32BE(DIRECTORY.end, DIRECTORY.identifier);
  directory.writeUInt32BE(pages, DIRECTORY.pages);
  directory.writeUInt32BE(start, DIRECTORY.signedBytes);
  directory.writeBigUInt64BE(AD_HOC.isMainProgram, DIRECTORY.codeFlags);
  directory.write(identifier, DIRECTORY.end);

  // The load commands are hashed too, so they get the new size first.
  for (const command of listCommands(signed)) {
    const kind = command.readUInt32LE();
    const segment =
      kind === SEGMENT_COMMAND && command.toString("latin1", SEGMENT.name, SEGMENT.name + 16).split("\0")[0];
    if (kind === SIGNATURE_COMMAND) command.writeUInt32LE(size, SIGNATURE.size);
    if (segment === "__TEXT") directory.writeBigUInt64BE(command.readBigUInt64LE(SEGMENT.fileSize), DIRECTORY.codeSize);
    if (segment === "__LINKEDIT") extendSegment(command, signed.length);
  }
  Buffer.concat(hashPages(signed.subarray(0, start), directory)).copy(directory, hashesOffset);
  return signed;
}

/** Lists the load commands, as views of the file. There are none if it is not a 64-bit Mach-O file. */
function listCommands(file: Buffer): Buffer[] {
  if (file.length < HEADER_BYTES || file.readUInt32LE() !== MACH_O_64) return [];
  let offset = HEADER_BYTES;
  return Array.from({ length: file.readUInt32LE(16) }, () => {
    const command = file.subarray(offset, offset + file.readUInt32LE(offset + 4));
    offset += command.length;
    return command;
  });
}

function listBlobs(signature: Buffer): Buffer[] {
  if (signature.readUInt32BE() !== BLOB_LIST) return [];
  return Array.from({ length: signature.readUInt32BE(LIST.count) }, (_, index) =>
    signature.subarray(signature.readUInt32BE(LIST.entries + index * LIST.entryBytes + 4)),
  );
}

/** Hashes the pages, with the page size and the algorithm that a code directory names. */
function hashPages(code: Buffer, directory: Buffer): Buffer[] {
  const algorithm = HASH_TYPES[directory.readUInt8(DIRECTORY.hashType)];
  if (!algorithm) throw new UserError("a signature uses a hash that is neither SHA-1 nor SHA-256");
  const pageBytes = 2 ** directory.readUInt8(DIRECTORY.pageShift);
  return Array.from({ length: Math.ceil(code.length / pageBytes) }, (_, page) =>
    Bun.CryptoHasher.hash(algorithm, code.subarray(page * pageBytes, (page + 1) * pageBytes)),
  );
}

function extendSegment(command: Buffer, end: number): void {
  const size = end - Number(command.readBigUInt64LE(SEGMENT.fileOffset));
  command.writeBigUInt64LE(BigInt(size), SEGMENT.fileSize);
  command.writeBigUInt64LE(BigInt(Math.ceil(size / MEMORY_PAGE_BYTES) * MEMORY_PAGE_BYTES), SEGMENT.memorySize);
}
