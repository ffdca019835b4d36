/** The fixture holds the files that release 0.2.0 wrote for each command. `$FOLDER` holds the repository and the home. */
import { describe, expect, test } from "bun:test";
import { listHookEntries } from "../../src/changes/hook-entries.ts";
import INSTALLS from "../fixtures/installs-0.2.0.json";
import { installableNamed } from "../support/install.ts";
import { CONFIG, lines, Repo } from "../support/repo.ts";

describe.each(Object.entries(INSTALLS))(
  "an install by 0.2.0 for %s",
  (_name, { client, command, before, installed }) => {
    const { hooks, platform, settings } = installableNamed(client);
    const hookFile = settings.hookFile.name;
    // Setup adds the PowerShell tool to a matcher. Codex has none, and its entries must stay as they are.
    const gainsTool = client !== "codex";
    const upgraded = installed[hookFile]
      .replaceAll("Read|Bash", "Read|Bash|PowerShell")
      .replaceAll("view|bash", "view|bash|powershell");
    const released = listHookEntries(JSON.parse(upgraded));
    const open = () => {
      const repo = new Repo({ ...before, "big.txt": lines(2500, 8) });
      const untouched = repo.snapshot();
      for (const [name, text] of Object.entries(installed))
        repo.write({ [name]: text.replaceAll("$FOLDER", repo.folder) });
      return { repo, untouched };
    };

    test("works as it is", () => {
      const { repo } = open();
      const checks = repo.runJson("doctor");
      const status = (label) =>
        [...checks.repository, ...checks.clients[0].checks].find((one) => one.label === label).status;
      const labels = ["config", "manifest drift", "hook registered", "hook command"];
      expect(labels.map(status)).toEqual(["ok", "ok", gainsTool ? "warning" : "ok", "ok"]);
      expect(status("worker model requested")).not.toBe("broken");
      const { tool, input } = hooks.readCall(repo.path("big.txt"), { first: 1 });
      repo.write({ [CONFIG]: repo.read(CONFIG).replace("mode: outline", "mode: audit") });
      repo.reply(repo.payload(tool, input), { platform });
      expect(repo.log().map(([, outcome]) => outcome)).toContain("would_redirect");
    });

    test("is removed byte for byte", () => {
      const { repo, untouched } = open();
      expect(repo.run("remove").code).toBe(0);
      expect(repo.snapshot()).toEqual(untouched);
    });

    test("upgrades with its hook entries in place, and is then removed byte for byte", () => {
      const { repo, untouched } = open();
      for (const step of [`setup --client ${client}`, "disable", "enable"])
        expect(repo.runJson(step).preserved).toEqual([]);
      // Codex trusts an entry by its content and its position.
      expect(listHookEntries(repo.json(hookFile))).toEqual(expect.arrayContaining(released));
      expect(repo.run("remove").code).toBe(0);
      expect(repo.snapshot()).toEqual(untouched);
    });

    test("has only hook entries that the same command still writes", () => {
      const repo = new Repo(before);
      expect(repo.run(command).code).toBe(0);
      const spell = ({ event, matcher, handler }) => JSON.stringify([event, matcher, handler]);
      expect(listHookEntries(repo.json(hookFile)).map(spell)).toEqual(expect.arrayContaining(released.map(spell)));
    });
  },
);
