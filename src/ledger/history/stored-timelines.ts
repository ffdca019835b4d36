/** Each conversation's timeline, and the totals of its stretches, kept for as long as its logs, its prices and our code stay the same. */
import { deserialize, serialize } from "bun:jsc";
import type { Database } from "bun:sqlite";
import type { Aside, Thread } from "../../core/ledger.ts";
import type { Meter } from "../../core/meters.ts";
import { identifyPrices, type Prices, plainId } from "../../core/prices.ts";
import { attempt } from "../../lib/errors.ts";
import { memoized } from "../../lib/memoize.ts";
import { digestSources } from "../../lib/source-digest.ts" with { type: "macro" };
import type { ListedConversation } from "../listing.ts";
import { cutThread } from "../threads.ts";
import {
  condenseTotals,
  isInScope,
  makeTimeline,
  type Stretch,
  type StretchTotals,
  type Timeline,
  weighReadsFree,
} from "../timeline.ts";
import { sumConversation } from "../totals.ts";
import type { StoredTotals } from "./stored-totals.ts";

interface CachedTimeline {
  timeline: Timeline;
  stretches: Map<string, StretchTotals>;
}

const CODE = digestSources("ledger/assemble.ts", "ledger/timeline.ts");

const hashPrices = memoized((prices: Prices | undefined) => Bun.hash(CODE + identifyPrices(prices)));

export class StoredTimelines {
  private readonly entries = new Map<string, CachedTimeline>();
  /** The fingerprints of the entries that have changed, by conversation. */
  private readonly unsaved = new Map<string, string>();
  /** Only the threads that were loaded last are held. */
  private loaded: { id: string; threads: Thread[] } | undefined;

  constructor(
    private readonly database: Database,
    private readonly totals: StoredTotals,
  ) {}

  /** Loads the stored timelines of many conversations in one query, which is far quicker than one by one. */
  prefetch(conversations: ListedConversation[]): void {
    const wanted = new Map(
      conversations.flatMap((listed) => (this.entries.has(listed.id) ? [] : [[listed.id, listed]])),
    );
    if (wanted.size === 0) return;
    const rows = this.database
      .query<{ conversation: string; fingerprint: string; value: Uint8Array }, [string]>(
        "SELECT * FROM timelines WHERE conversation IN (SELECT value FROM json_each(?))",
      )
      .iterate(JSON.stringify([...wanted.keys()]));
    for (const { conversation, fingerprint, value } of rows) {
      if (fingerprint !== makeFingerprint(wanted.get(conversation) as ListedConversation)) continue;
      // Another version of the runtime may not be able to read it.
      const stored: CachedTimeline | undefined = attempt(() => deserialize(value));
      if (stored) this.entries.set(conversation, stored);
    }
  }

  find(listed: ListedConversation): Timeline {
    return this.findEntry(listed).timeline;
  }

  /** Ask for all of one conversation's stretches in a row, so that it is loaded at most once. */
  sumStretch(listed: ListedConversation, { first, last, scope }: Stretch, meter: Meter): StretchTotals {
    const { timeline, stretches } = this.findEntry(listed);
    return stretches.getOrInsertComputed(`${first} ${last} ${scope} ${meter}`, () => {
      this.unsaved.set(listed.id, makeFingerprint(listed));
      const isWhole = !scope && first === 0 && last === timeline.times.length - 1;
      const whole = isWhole && meter === "usd" ? this.totals.find(listed) : undefined;
      if (whole?.rows.every(({ day }) => day !== "undated")) return condenseTotals(listed.client, whole);
      const [from = 0, to = 0] = [timeline.times[first], timeline.times[last]];
      const isInside = ({ time, model }: Aside): boolean =>
        time >= from && time <= to && isInScope(plainId(model), scope);
      const threads = this.loadThreads(listed).flatMap((thread) => cutThread(thread, isInside));
      const cut = { ...listed, threads };
      const totals = condenseTotals(listed.client, sumConversation(cut));
      return meter === "usd" ? totals : { ...totals, readsFree: weighReadsFree(cut) };
    });
  }

  save(): void {
    const save = this.database.transaction(() => {
      for (const [id, fingerprint] of this.unsaved) {
        const bytes = serialize(this.entries.get(id), { binaryType: "nodebuffer" }) as unknown as Buffer;
        this.database.query("INSERT OR REPLACE INTO timelines VALUES (?, ?, ?)").run(id, fingerprint, bytes);
      }
    });
    if (this.unsaved.size > 0) save.immediate();
  }

  private findEntry(listed: ListedConversation): CachedTimeline {
    if (!this.entries.has(listed.id)) this.prefetch([listed]);
    return this.entries.getOrInsertComputed(listed.id, () => {
      this.unsaved.set(listed.id, makeFingerprint(listed));
      const timeline = makeTimeline({ ...listed, threads: this.loadThreads(listed) }, listed.loadLimits?.() ?? []);
      return { timeline, stretches: new Map() };
    });
  }

  private loadThreads({ id, loadThreads }: ListedConversation): Thread[] {
    if (this.loaded?.id !== id) this.loaded = { id, threads: loadThreads() };
    return this.loaded.threads;
  }
}

function makeFingerprint({ revision, prices }: ListedConversation): string {
  return `${revision} ${hashPrices(prices)}`;
}
