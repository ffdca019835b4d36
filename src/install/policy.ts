/**
 * The files of a policy, in the folder that the administrator names. Each run first undoes the previous run's changes.
 */
import { basename, dirname, extname } from "node:path";
import { Draft, writeRecord } from "../changes/draft.ts";
import { addEntry, dropEntry } from "../changes/hook-file.ts";
import { appendAt } from "../changes/json-edit.ts";
import { findOwnEntries } from "../changes/own-entries.ts";
import { hashText } from "../changes/ownership.ts";
import type { Plan } from "../changes/plan.ts";
import { putSetting, undoSetting } from "../changes/settings.ts";
import { readSetting } from "../changes/settings-file.ts";
import { findKeySource, toYamlSource, withSource } from "../config/edit.ts";
import type { Installable } from "../core/client.ts";
import type { HookFile, Trigger } from "../core/client-setup.ts";
import type { System } from "../core/organisation.ts";
import { firstError } from "../core/project.ts";
import type { ManagedSetting } from "../core/rollout.ts";
import { type Config, LEVERS } from "../levers/table.ts";
import { UserError, usageError } from "../lib/errors.ts";
import { isAtOrUnder, readBytes, realTarget } from "../lib/files.ts";
import { MAX_SETTINGS_BYTES } from "../lib/settings-files.ts";
import type { Fields } from "../lib/values.ts";
import { defaultConfig, parseConfig } from "../project/repository.ts";
import type { AppliedLever } from "../store/applied.ts";
import { createRecord } from "../store/install-record.ts";
import {
  labelPolicyRecord,
  PLUGIN_OWNER,
  POLICY_RECORD_NAME,
  type PolicyRecord,
  parsePolicyRecord,
} from "../store/policy-record.ts";
import type { LeverInstaller } from "./installation.ts";

export interface PolicyLever {
  entry: AppliedLever;
  /** How the lever reaches people: by a setting that overrides theirs, by a default for it, or through the mod. */
  delivery: "enforced" | "default" | "plugin";
  settings: ManagedSetting[];
}

export interface TeamPolicy {
  levers: PolicyLever[];
  /** The ids of the clients that get any file, and of those that get the plugin. */
  clients: string[];
  pluginClients: string[];
  holdout: number;
  system: System;
}

/** The folder that holds the organisation's config and the record. */
export const ORGANISATION_PART = "token-optimizer";
const CONFIG = `${ORGANISATION_PART}/config.yaml`;
const RECORD = `${ORGANISATION_PART}/${POLICY_RECORD_NAME}`;
const GUIDE = "POLICY.md";
const NEW_CONFIG =
  "# The organisation's config for token-optimizer. Each person's own config refines it.\nversion: 1\n";

export class PolicyFolder {
  readonly draft: Draft;
  /** The record of the policy that the folder held. */
  readonly earlier: PolicyRecord | undefined;
  readonly record: PolicyRecord = { ...createRecord(), hooks: [], system: "", holdout_percent: 0 };

  /** `existing` are the administrator's own files, which replace the files of the same kind in the folder. */
  constructor(
    folder: string,
    readonly clients: Installable[],
    existing: string[],
  ) {
    this.draft = new Draft(realTarget(folder));
    const text = this.draft.read(RECORD);
    this.earlier = text === undefined ? undefined : parsePolicyRecord(RECORD, text);
    const adopted = existing.map((path) => this.adopt(path));
    if (new Set(adopted).size < adopted.length)
      throw usageError("--into names two files that would replace the same policy file; name only one");
    if (!this.earlier) return;
    const created = this.earlier.created.filter((name) => !adopted.includes(name));
    this.takeOut({ ...structuredClone(this.earlier), created });
  }

  findConflict(client: Installable, settings: ManagedSetting[]): string | undefined {
    const file = nameSettingsFile(client);
    const taken = settings.find(({ path }) => readSetting(this, { file, path }));
    return taken && `your own ${file} sets ${taken.path.join(".")}`;
  }

  /** The levers that the administrator's own config switches on and no plan does, such as the daily export. */
  listOwnLevers(
    installers: LeverInstaller[],
  ): { client: Installable; lever: string; triggers: Trigger[]; needsMod: boolean }[] {
    const parsed = parseConfig(this.draft.read(CONFIG) ?? "");
    const problem = firstError(parsed);
    if (problem) throw new UserError(`${CONFIG}: ${[problem.key, problem.cause].filter(Boolean).join(": ")}`);
    const unplanned = installers.filter(({ lever }) => !LEVERS.find(({ id }) => id === lever)?.load.advisor);
    return this.clients.flatMap((client) =>
      unplanned.flatMap(({ lever, ...installer }) => {
        const listWants = (config: Config): { triggers: Trigger[]; needsMod: boolean } => ({
          triggers: installer.triggers?.(config, client) ?? [],
          needsMod: Boolean(client.load.mod && installer.needsMod?.(config)),
        });
        const wants = listWants(parsed.config);
        return Bun.deepEquals(wants, listWants(defaultConfig())) ? [] : { client, lever, ...wants };
      }),
    );
  }

  put({ levers, pluginClients, holdout, system }: TeamPolicy, installers: LeverInstaller[], guide: string): void {
    const values: Fields = Object.assign(
      holdout > 0 ? { holdout_percent: holdout } : {},
      ...levers.map(({ entry }) => entry.values),
    );
    const config: Config = { ...defaultConfig(), ...values };
    Object.assign(this.record, { levers: levers.map(({ entry }) => entry), system, holdout_percent: holdout });
    for (const client of this.clients) {
      const own = levers.filter(({ entry }) => entry.client === client.id);
      for (const { entry, settings } of own) this.putSettings(client, entry.lever, settings);
      const plugin = pluginClients.includes(client.id) && client.settings.policy?.renderPlugin?.(system);
      if (plugin) {
        for (const [name, text] of Object.entries(plugin.files)) this.putFile(`${client.id}/${name}`, text);
        this.putSettings(client, PLUGIN_OWNER, plugin.settings);
        this.allowPlugin(client, plugin.allowed);
      }
      for (const { lever, triggers } of installers) {
        if (own.some(({ entry }) => entry.lever === lever))
          this.putHooks(client, lever, triggers?.(config, client) ?? []);
      }
    }
    for (const { client, lever, triggers } of this.listOwnLevers(installers)) this.putHooks(client, lever, triggers);
    for (const [key, value] of Object.entries(values)) this.putKey(key, toYamlSource(value));
    this.putFile(GUIDE, guide);
    writeRecord(this.draft, RECORD, labelPolicyRecord(this.record));
  }

  finish(): Plan {
    const deleted = this.draft.steps().filter((step) => step.kind === "edit" && !step.after);
    const folders = new Set(deleted.map(({ path }) => dirname(this.draft.nameOf(path))));
    for (const folder of folders) folders.add(dirname(folder));
    folders.delete(".");
    for (const folder of [...folders].sort().reverse()) this.draft.chore("prune", folder);
    const plan = this.draft.plan();
    const outside = plan.steps.find(({ path }) => !isAtOrUnder(plan.root, path));
    if (outside)
      throw new UserError(
        `a link, or a path in the policy's record, leads out of ${plan.root} to ${outside.path}. Nothing was changed`,
      );
    return plan;
  }

  /**
   * Copies an administrator's file into the folder, and returns its name there. It is matched by name, or by extension.
   */
  private adopt(path: string): string {
    const names = [...this.clients.map(nameSettingsFile), ...this.clients.map((one) => locateHooks(one).name), CONFIG];
    const given = basename(path).toLowerCase();
    const name = names.find((one) => basename(one) === given) ?? names.find((one) => extname(one) === extname(given));
    if (!name)
      throw usageError(`--into takes a ${[...new Set(names.map((one) => basename(one)))].join(", ")}, not ${path}`);
    if (given === "requirements.toml" || given === "managed_config.toml")
      throw usageError(`${path} needs no change: the policy's config.toml is read beside it`);
    const bytes = readBytes(path, MAX_SETTINGS_BYTES);
    if (!bytes) throw new UserError(`${path} does not exist`);
    this.draft.writeCopy(name, bytes);
    return name;
  }

  /** Undoes an earlier policy's changes. Reverse order restores each file exactly. */
  private takeOut(record: PolicyRecord): void {
    const { draft } = this;
    const state = { draft, record };
    for (const { client: id, trigger } of record.hooks.toReversed()) {
      const file = this.clients.filter((client) => client.id === id).map(locateHooks)[0];
      const registration = file?.registrations.find((one) => one.trigger === trigger);
      if (file && registration) dropEntry(state, file, registration);
    }
    for (const setting of record.settings.toReversed()) undoSetting(state, setting);
    for (const [key, { was, now }] of Object.entries(record.config).reverse()) {
      const text = draft.read(CONFIG) ?? "";
      if (findKeySource(text, key) === now) draft.write(CONFIG, withSource(text, key, was));
    }
    if (record.created.includes(CONFIG) && draft.read(CONFIG) === NEW_CONFIG) draft.write(CONFIG, undefined);
    const unedited = record.files.filter(({ name, hash }) => hashText(draft.read(name) ?? "") === hash);
    for (const name of [...unedited.map((file) => file.name), RECORD]) draft.write(name, undefined, { quiet: true });
  }

  private putSettings(client: Installable, owner: string, settings: ManagedSetting[]): void {
    for (const setting of settings)
      putSetting(this, { ...setting, file: nameSettingsFile(client), owner, client: client.id });
  }

  /**
   * Adds our plugin to the administrator's list of allowed plugins, if there is one, since the client loads no other.
   */
  private allowPlugin(client: Installable, { path, value }: ManagedSetting): void {
    const file = nameSettingsFile(client);
    const { value: list, source: was } = readSetting(this, { file, path }) ?? {};
    if (!Array.isArray(list) || list.some((item) => Bun.deepEquals(item, value))) return;
    this.draft.write(file, appendAt(file, this.draft.read(file) ?? "", path, value).text);
    this.record.settings.push({ file, path, owner: PLUGIN_OWNER, client: client.id, value: [...list, value], was });
  }

  /** Adds the hook entries for these triggers. An entry that the administrator already made is not recorded as ours. */
  private putHooks(client: Installable, owner: string, triggers: Trigger[]): void {
    const file = locateHooks(client);
    for (const registration of file.registrations.filter(({ trigger }) => triggers.includes(trigger))) {
      if (findOwnEntries(this.draft, file).some((entry) => entry.registration === registration)) continue;
      addEntry(this, file, registration);
      this.record.hooks.push({ client: client.id, owner, trigger: registration.trigger });
    }
  }

  private putKey(key: string, now: string): void {
    const text = this.draft.read(CONFIG);
    if (text === undefined) this.record.created.push(CONFIG);
    this.record.config[key] = { was: findKeySource(text ?? "", key), now };
    this.draft.write(CONFIG, withSource(text ?? NEW_CONFIG, key, now));
  }

  private putFile(path: string, text: string): void {
    const name = path.replaceAll("\\", "/");
    if (this.draft.read(name) !== undefined)
      throw new UserError(
        `${name} in ${this.draft.root} was edited, or was not written by policy; move it away and run policy again`,
      );
    this.draft.write(name, text, { quiet: true });
    this.record.files.push({ name, hash: hashText(text) });
  }
}

function nameSettingsFile({ id, settings }: Installable): string {
  return `${id}/${settings.policy?.settingsFile}`;
}

function locateHooks({ id, settings }: Installable): HookFile {
  return { ...settings.hookFile, name: `${id}/${settings.policy?.hookFile}`, onShift: undefined };
}
