export function ok(label: string, value: string): Check {
  return { label, value, status: "ok" };
}

export function warning(label: string, value: string, fix: string): Check {
  return { label, value, status: "warning", fix };
}

/** Something that keeps the product from working. One of these makes `doctor` exit 1. */
export function broken(label: string, value: string, fix: string): Check {
  return { label, value, status: "broken", fix };
}

/** One line for the settings that can switch hooks off. Each finding is a setting and the file that has it. */
export function switchesCheck(findings: [setting: string, file: string][], lookedFor: string): Check {
  const label = "hooks allowed";
  if (findings.length === 0) return { label, status: "ok", value: `yes (${lookedFor})` };
  const list = findings.map(([setting, file]) => `${setting} in ${file}`).join("; ");
  return {
    label,
    status: "broken",
    value: `no: ${list}`,
    fix: "take that setting out, or ask whoever manages the file to",
  };
}

export type Check = { label: string; value: string } & (
  | { status: "ok" }
  | { status: "warning" | "broken"; fix: string }
);
