import type { Check } from "../core/check.ts";
import { diagnose } from "../doctor/doctor.ts";
import { defineCommand, FLAGS } from "./command.ts";
import { clientsFor, here } from "./context.ts";
import { heading, labelled, printJson, say } from "./output.ts";

const WIDTH = 26;

export const doctorCommand = defineCommand({
  name: "doctor",
  description: "Check the install, one fact a line, with a fix for each problem. Exits 1 if something is broken",
  example: "doctor --client claude",
  args: { scope: FLAGS.scope, client: FLAGS.clients, json: FLAGS.json },
  async run(args, repeated) {
    const installation = await here(args.scope);
    const diagnosis = await diagnose(installation, clientsFor(repeated.client, installation));
    if (args.json) {
      printJson(diagnosis);
    } else {
      say(diagnosis.scope === "user" ? "User" : "Repository", "bold");
      diagnosis.repository.forEach(render);
      for (const { name, checks } of diagnosis.clients) {
        heading(name);
        checks.forEach(render);
      }
      heading(diagnosis.ok ? "Nothing is broken." : "Something is broken: see the lines marked BROKEN.");
    }
    return diagnosis.ok ? 0 : 1;
  },
});

function render(check: Check): void {
  labelled(check.label, check.value, WIDTH);
  if (check.status === "ok") return;
  say(
    `${" ".repeat(WIDTH)}${check.status.toUpperCase()}. Fix: ${check.fix}`,
    check.status === "broken" ? "red" : "yellow",
  );
}
