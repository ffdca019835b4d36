/** The command that `report --conversation` prints reopens that conversation in the real client. */
import { expect, test } from "bun:test";
import { pointAtModel, startModel } from "../../src/clients/shared/session.ts";
import { DRIVERS, keepUserConfig, repoWithClients, scratchOf } from "../support/clients.ts";
import { HAS_TMUX, openClient, openScreen, waitFor } from "../support/tmux.ts";

test.skipIf(!HAS_TMUX).each(["claude", "codex", "copilot-cli"])(
  "%s: a renamed conversation has its title and branch, and resumes from another folder",
  async (id) => {
    const repo = repoWithClients();
    repo.git("checkout", "-b", "fix/crossing");
    repo.git("commit", "--allow-empty", "-m", "Start");
    const explain = () => repo.runJson("report --all-projects --conversation last --titles", { cwd: repo.home });
    {
      using client = await openClient(repo, id, { main: ["The first answer.", "The first answer."] });
      await client.submit("Count the okapis");
      await client.see(/The first answer/);
      await Bun.sleep(1000);
      await client.submit("/rename Zebra crossing");
      await waitFor(() => explain().title === "Zebra crossing", client.read);
      await client.submit("/exit");
      await client.see(/resume[ =][\da-f]{8}-|Pane is dead/);
    }
    const { branch, resume_command: command } = explain();
    expect(branch).toBe("fix/crossing");

    const model = startModel(DRIVERS[id], { main: [], worker: [] });
    using _stopped = { [Symbol.dispose]: () => model.stop() };
    const { args, env } = pointAtModel(keepUserConfig(DRIVERS[id]), scratchOf(repo), model, { PATH: repo.env.PATH });
    using screen = openScreen(["sh", "-c", `${command} "$@"`, "sh", ...args], {
      cwd: repo.home,
      env,
    });
    expect(await screen.see(/Count the okapis[\s\S]*The first answer/)).toBeTruthy();
  },
  120_000,
);
