/** Reads the usual form of a time straight from bytes. A log has one in every row, and making a string of each is slow. */

/** An ISO time in UTC. Each digit is the largest that can stand in its place. */
const USUAL_TIME = Buffer.from("9999-19-39T29:59:59.999Z");
const HOUR_LENGTH = "9999-19-39T29".length;
const [ZERO, NINE] = [48, 57];

/** The hour of the time that was read last: its digits as one number, and its start. */
const latestHour = { digits: -1, time: 0 };

/** Returns what `Date.parse` would, or undefined if the bytes have another form. */
export function parseUsualTime(buffer: Buffer, start: number, end: number): number | undefined {
  if (end - start !== USUAL_TIME.length || !matchesDigits(buffer, start, USUAL_TIME)) return undefined;
  const hour = readDigits(buffer, start + 11, 2);
  if (hour > 23) return undefined;
  const month = 100 * readDigits(buffer, start, 4) + readDigits(buffer, start + 5, 2);
  const digits = 1e4 * month + 100 * readDigits(buffer, start + 8, 2) + hour;
  if (digits !== latestHour.digits) {
    latestHour.digits = digits;
    latestHour.time = Date.parse(`${buffer.toString("latin1", start, start + HOUR_LENGTH)}:00:00.000Z`);
  }
  const seconds = 60 * readDigits(buffer, start + 14, 2) + readDigits(buffer, start + 17, 2);
  return latestHour.time + 1000 * seconds + readDigits(buffer, start + 20, 3);
}

/** Whether the bytes equal a pattern, in which a digit also stands for any smaller one. */
function matchesDigits(buffer: Buffer, start: number, pattern: Buffer): boolean {
  for (let index = 0; index < pattern.length; index++) {
    const byte = buffer[start + index] as number;
    const most = pattern[index] as number;
    if (byte > most || byte < (most >= ZERO && most <= NINE ? ZERO : most)) return false;
  }
  return true;
}

function readDigits(buffer: Buffer, start: number, count: number): number {
  let value = 0;
  for (let index = 0; index < count; index++) value = 10 * value + (buffer[start + index] as number) - ZERO;
  return value;
}
