/**
 * Sets and undoes levers' keys in the user's config, and keeps the record's entries in step. A client that has several
 * profiles gets a config file for each, so that one profile's plan does not affect another.
 */
import { basename } from "node:path";
import { MARKER } from "../changes/ownership.ts";
import { findKeySource, toYamlSource, withSource } from "../config/edit.ts";
import type { Configurable } from "../core/client.ts";
import { CONFIG_FILE } from "../core/project.ts";
import type { Config } from "../levers/table.ts";
import type { Fields } from "../lib/values.ts";
import { defaultConfig, parseConfig } from "../project/repository.ts";
import { readOrganisationConfig } from "../project/user.ts";
import { type AppliedLever, HOLDOUT_ENTRY, isSameLever } from "../store/applied.ts";
import { isInNewConfig } from "./config-file.ts";
import { type Installation, refineForProfile } from "./installation.ts";
import { isFor, nameProfileConfig } from "./profiles.ts";

/** A lever's values for one client. Without a profile, they apply to every profile that the environment names. */
export type LeverChoice = Omit<AppliedLever, "former" | "applied_utc" | "file">;

export class AppliedRecord {
  constructor(private readonly installation: Installation) {}

  get entries(): AppliedLever[] {
    return this.installation.record.levers;
  }

  /** The config that all profiles share, as the plan so far leaves it. */
  readConfig(): Config {
    return parseConfig(this.readText(CONFIG_FILE)).config;
  }

  /**
   * Reads the config from which a profile's plan starts. It has that profile's values, and none set for another
   * profile.
   */
  readProfileConfig(client: Configurable, config = this.readConfig()): Config {
    const shared = this.readConfig();
    if (!shared.enabled) return config;
    const own: Fields = { ...config, ...this.readInherited(config) };
    const isSibling = (entry: AppliedLever): boolean => entry.client === client.id && !isFor(client, entry);
    for (const { values, former, file } of this.entries.filter(isSibling)) {
      for (const [key, value] of Object.entries(values)) {
        const isRelied = this.entries.some((one) => !one.file && !isSibling(one) && key in one.values);
        const before: Fields = file || isRelied ? shared : parseConfig(`${key}: ${former[key] ?? ""}`).config;
        if (Bun.deepEquals(own[key], value)) own[key] = before[key];
      }
    }
    return refineForProfile(this.installation, client, own as Config);
  }

  /** Whether a profile's values go into a config file of its own. */
  isSeparate(client: Configurable): boolean {
    const { configurable, draft } = this.installation;
    const file = nameProfileConfig(this.installation, client);
    return Boolean(file && (configurable.filter(({ id }) => id === client.id).length > 1 || draft.read(file)));
  }

  /** Whether a profile's config has all of these values. */
  hasValues(client: Configurable, values: Fields): boolean {
    const config: Fields = this.readProfileConfig(client);
    return Object.entries(values).every(([key, value]) => Bun.deepEquals(config[key], value));
  }

  /** Whether each of an entry's keys still has the value that this entry, or another client's entry, gave it. */
  isStanding({ values, file = CONFIG_FILE }: AppliedLever): boolean {
    return Object.keys(values).every((key) => this.findSetter(file, key));
  }

  /** Finds a key among `values` for which the user has chosen another value in the config. */
  findOwnChoice(client: Configurable, values: Fields): string | undefined {
    const defaults: Fields = defaultConfig();
    const isChosenIn = (file: string, key: string): boolean => {
      if (findKeySource(this.readText(file), key) === undefined || this.findSetter(file, key)) return false;
      const isUntouched = isInNewConfig(this.installation, key) && this.holds(file, key, defaults[key]);
      return !isUntouched && !this.holds(file, key, values[key]);
    };
    const files = [CONFIG_FILE, nameProfileConfig(this.installation, client) ?? CONFIG_FILE];
    return Object.keys(values).find((key) => files.some((file) => isChosenIn(file, key)));
  }

  /**
   * Applies a choice. Without a client it goes into the shared config and belongs to no profile, as the holdout does.
   */
  apply(choice: LeverChoice, time: Date, client?: Configurable): void {
    if (client) this.separate(client);
    const file = client && this.isSeparate(client) ? nameProfileConfig(this.installation, client) : undefined;
    const placed = { ...choice, profile: client?.profile?.folder, file };
    const earlier = this.entries.findLast((one) => isSameLever(one, placed) && this.isIntact(one));
    const values = { ...earlier?.values, ...choice.values };
    const isNew = !earlier || !Bun.deepEquals(earlier.values, values);
    const entry = isNew ? this.write({ ...placed, values, former: {}, applied_utc: time.toISOString() }) : earlier;
    const others = this.entries.filter((one) => one === entry || !isSameLever(one, entry));
    this.installation.record.levers = isNew ? [...others, entry] : others;
  }

  /** Once a client has a second profile, moves the first profile's values from the shared config into its own file. */
  separate(client: Configurable): void {
    if (!this.isSeparate(client)) return;
    const { record, configurable } = this.installation;
    const shared = this.entries.filter((entry) => entry.client === client.id && !entry.file);
    for (const entry of shared) {
      const owner = configurable.find((one) => isFor(one, entry)) ?? client;
      const moved = { ...entry, file: nameProfileConfig(this.installation, owner), former: {} };
      // A run that was killed may have moved the entry already.
      const isMoved = this.entries.some((one) => one.file && isSameLever(one, entry) && this.isIntact(one));
      const kept = isMoved ? [] : [this.isIntact(entry) ? this.write(moved) : moved];
      record.levers = this.entries.flatMap((one) =>
        one === entry ? kept : isSameLever(one, entry) && !isMoved ? [] : one,
      );
    }
    this.release(shared);
  }

  /** Undoes the chosen entries. The holdout is undone together with the last lever. */
  undo(isChosen: (entry: AppliedLever) => boolean): void {
    const left = this.entries.filter((entry) => !isChosen(entry));
    const staying = left.some(({ lever }) => lever !== HOLDOUT_ENTRY) ? left : [];
    const leaving = this.entries.filter((entry) => !staying.includes(entry));
    this.installation.record.levers = staying;
    this.release(leaving);
    for (const { file } of leaving) {
      if (file && !staying.some((entry) => entry.file === file)) this.installation.owned.repo.drop(file);
    }
  }

  /** The organisation's values for the keys that neither the user's file nor `config` decides. */
  private readInherited(config: Fields): Fields {
    const defaults: Fields = defaultConfig();
    const isOpen = (key: string): boolean =>
      Bun.deepEquals(config[key], defaults[key]) && findKeySource(this.readText(CONFIG_FILE), key) === undefined;
    return Object.fromEntries(Object.entries(readOrganisationConfig()?.config ?? {}).filter(([key]) => isOpen(key)));
  }

  /** Drafts an entry's values, and returns the entry with the former values filled in. */
  private write(entry: AppliedLever): AppliedLever {
    const { draft, owned } = this.installation;
    const { values, file = CONFIG_FILE, client, profile } = entry;
    const purpose = `# These keys refine config.yaml for one profile of ${client}: ${JSON.stringify(basename(profile ?? ""))}\n`;
    if (draft.read(CONFIG_FILE) === undefined) owned.repo.put(CONFIG_FILE, `# ${MARKER}\nversion: 1\n`);
    if (draft.read(file) === undefined) owned.repo.put(file, `# ${MARKER}\n${purpose}version: 1\n`);
    const former: AppliedLever["former"] = {};
    for (const [key, value] of Object.entries(values)) {
      const setter = this.findSetter(file, key);
      const source = setter ? setter.former[key] : findKeySource(this.readText(file), key);
      if (source !== undefined) former[key] = source;
      if (!this.holds(file, key, value)) owned.repo.amend(file, (text) => withSource(text, key, toYamlSource(value)));
    }
    return { ...entry, former };
  }

  /** Puts the former values back. A key stays if the user has changed it since, or another entry relies on it. */
  private release(entries: AppliedLever[]): void {
    for (const { values, former, file = CONFIG_FILE } of entries.toReversed()) {
      for (const [key, value] of Object.entries(values).reverse()) {
        if (!this.holds(file, key, value) || this.findSetter(file, key)) continue;
        this.installation.owned.repo.amend(file, (text) => withSource(text, key, former[key]));
      }
    }
  }

  private isIntact({ values, file = CONFIG_FILE }: AppliedLever): boolean {
    return Object.entries(values).every(([key, value]) => this.holds(file, key, value));
  }

  /** Finds the entry whose value for a key the file still has. */
  private findSetter(file: string, key: string): AppliedLever | undefined {
    return this.entries.findLast(
      (entry) =>
        (entry.file ?? CONFIG_FILE) === file && key in entry.values && this.holds(file, key, entry.values[key]),
    );
  }

  /**
   * Whether a file gives a key this value. A missing key has its default in the shared config, and no value in a
   * profile's.
   */
  private holds(file: string, key: string, value: unknown): boolean {
    const text = this.readText(file);
    const config: Fields = parseConfig(text).config;
    return Bun.deepEquals(config[key], value) && (file === CONFIG_FILE || findKeySource(text, key) !== undefined);
  }

  private readText(file: string): string {
    return this.installation.draft.read(file) ?? "";
  }
}
