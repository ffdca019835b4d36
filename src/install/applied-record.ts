/** Sets levers' keys in the user's config and takes them back, and keeps the record of that in step. */
import { readRecord, writeRecord } from "../changes/draft.ts";
import { MARKER } from "../changes/ownership.ts";
import type { Edit, Plan } from "../changes/plan.ts";
import { sourceOf, withSource, yamlSource } from "../config/edit.ts";
import { CONFIG_FILE, DATA_DIR } from "../core/project.ts";
import type { Config } from "../levers/table.ts";
import type { Fields } from "../lib/values.ts";
import { defaultConfig, parseConfig } from "../project/repository.ts";
import { APPLIED_NAME, type AppliedLever, AppliedSchema, HOLDOUT_ENTRY, isSameLever } from "../store/applied.ts";
import { isInNewConfig } from "./config-file.ts";
import type { Installation } from "./installation.ts";

export const APPLIED_RECORD = `${DATA_DIR}/${APPLIED_NAME}`;

/** A lever's values for one client. */
export type LeverChoice = Omit<AppliedLever, "former" | "applied_utc">;

export class AppliedRecord {
  entries: AppliedLever[];
  private readonly stored: AppliedLever[];

  constructor(private readonly installation: Installation) {
    const { draft } = installation;
    this.stored = draft.scope === "user" ? readRecord(draft, APPLIED_RECORD, AppliedSchema).levers : [];
    this.entries = this.stored;
  }

  /** The config as the plan so far leaves it. */
  readConfig(): Config {
    return parseConfig(this.readText()).config;
  }

  /** Whether the config has all of these values. */
  hasValues(values: Fields): boolean {
    const config: Fields = this.readConfig();
    return Object.entries(values).every(([key, value]) => Bun.deepEquals(config[key], value));
  }

  /** Whether each of an entry's keys still has its value, or that of another client's entry which shares the key. */
  isStanding({ values }: AppliedLever): boolean {
    return Object.keys(values).every((key) => this.findSetter(key));
  }

  /** One of the keys for which the user has chosen another value in the config. */
  findOwnChoice(values: Fields): string | undefined {
    const defaults: Fields = defaultConfig();
    return Object.keys(values).find((key) => {
      if (sourceOf(this.readText(), key) === undefined || this.findSetter(key)) return false;
      const isUntouched = isInNewConfig(this.installation, key) && this.hasValues({ [key]: defaults[key] });
      return !isUntouched && !this.hasValues({ [key]: values[key] });
    });
  }

  /**
   * A run can be killed before or after the config is written. So the record is written first, and lists the old
   * entries beside the new until `finish` drops them.
   */
  apply(choice: LeverChoice, time: Date): void {
    const { draft, owned } = this.installation;
    const earlier = this.entries.findLast((one) => isSameLever(one, choice) && this.hasValues(one.values));
    const values = { ...earlier?.values, ...choice.values };
    const isNew = !Bun.deepEquals(earlier?.values, values);
    const entry = earlier && !isNew ? earlier : { ...choice, values, former: {}, applied_utc: time.toISOString() };
    if (isNew) {
      // This gives the record its place in the plan, ahead of the config.
      draft.write(APPLIED_RECORD, draft.read(APPLIED_RECORD), { quiet: true });
      if (draft.read(CONFIG_FILE) === undefined) owned.repo.put(CONFIG_FILE, `# ${MARKER}\nversion: 1\n`);
      for (const [key, value] of Object.entries(values)) {
        const setter = this.findSetter(key);
        const former = setter ? setter.former[key] : sourceOf(this.readText(), key);
        if (former !== undefined) Object.assign(entry.former, { [key]: former });
        if (!this.hasValues({ [key]: value }))
          owned.repo.amend(CONFIG_FILE, (text) => withSource(text, key, yamlSource(value)));
      }
    }
    const others = this.entries.filter((one) => one === entry || !isSameLever(one, entry));
    this.entries = isNew ? [...others, entry] : others;
    if (isNew)
      writeRecord(draft, APPLIED_RECORD, { version: 1, levers: [...new Set([...this.stored, ...this.entries])] });
  }

  /** A key stays if the user has changed it since, or another entry relies on it. The holdout goes with the last lever. */
  undo(isChosen: (entry: AppliedLever) => boolean): void {
    const left = this.entries.filter((entry) => !isChosen(entry));
    const staying = left.some(({ lever }) => lever !== HOLDOUT_ENTRY) ? left : [];
    const leaving = this.entries.filter((entry) => !staying.includes(entry));
    this.entries = staying;
    for (const { values, former } of leaving.toReversed()) {
      for (const [key, value] of Object.entries(values).reverse()) {
        if (!this.hasValues({ [key]: value }) || this.findSetter(key)) continue;
        this.installation.owned.repo.amend(CONFIG_FILE, (text) => withSource(text, key, former[key]));
      }
    }
  }

  /** Ends a plan that leaves something installed. */
  finish(plan: Plan): Plan {
    if (this.stored.every((entry) => this.entries.includes(entry))) return plan;
    const { draft } = this.installation;
    const text = `${JSON.stringify({ version: 1, levers: this.entries }, null, 2)}\n`;
    const last: Edit = {
      kind: "edit",
      path: draft.pathOf(APPLIED_RECORD),
      before: Buffer.from(draft.read(APPLIED_RECORD) ?? ""),
      after: this.entries.length > 0 ? Buffer.from(text) : undefined,
      quiet: true,
    };
    return { ...plan, steps: [...plan.steps, last] };
  }

  /** The entry whose value for a key the config still has. */
  private findSetter(key: string): AppliedLever | undefined {
    return this.entries.findLast(({ values }) => key in values && this.hasValues({ [key]: values[key] }));
  }

  private readText(): string {
    return this.installation.draft.read(CONFIG_FILE) ?? "";
  }
}
