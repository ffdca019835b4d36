/** Chooses what to quote of the user's messages where they do not all fit. Nothing is ever reworded. */

/**
 * What a passage is. A lower tier gets room first. Within a tier the messages take turns, and a passage that is less
 * surely a lasting rule waits for some turns.
 */
const KINDS = {
  lasting_rule: { tier: 0, wait: 0 },
  rule: { tier: 0, wait: 1 },
  likely_rule: { tier: 0, wait: 4 },
  task: { tier: 1, wait: 0 },
  prose: { tier: 2, wait: 0 },
  pasted: { tier: 3, wait: 0 },
};
type Kind = keyof typeof KINDS;

/** A sentence, a short line or a run of pasted lines, with the white space after it. */
interface Passage {
  text: string;
  kind: Kind;
}

/** "It always fails" and "I don't know" are reports, and no rules. */
const NO_REPORT = /(?<!\b(?:i|it|this|that|they|tests?) )/.source;
const LASTING_RULE = new RegExp(
  `${NO_REPORT}${/\b(?:always|never|from now on|going forward|in (?:the )?future|whenever|(?:every|each) time|remember|rules?|constraints?|under no|at all times|immer|niemals|toujours|jamais|siempre|sempre|nunca)\b|всегда|никогда|永远|始终|总是|规则|必ず|常に|絶対|항상|절대/.source}`,
  "i",
);
const RULE = new RegExp(
  `${NO_REPORT}${/\b(?:do not|don['’]?t|must(?:n['’]t)?|avoid|make sure|stick to|forbidden|not allowed|off.limits|requirements?)\b|\bi prefer\b|нельзя|не надо|不要|必须|禁止|ないで|하지 ?마/.source}`,
  "i",
);
const LIKELY_RULE =
  /\b(?:should(?:n['’]t)?|only|prefer|instead|ensure|keep|leave|stop|without|unless|important|before (?:you|\w+ing)|nicht|pas|não)\b|(?:^|[,;] *|[-*] +|please )(?:use|no|not|ask)\b/i;
/** An answer that means nothing without its question, and could pass for consent to something else. */
const CHATTER =
  /^(?:(?:y|n|yes|yep|yeah|no|nope|ok|okay|sure|thanks|thank you|please|continue|proceed|go on|go ahead|keep going|do it|try again|great|good|nice|cool|perfect|looks good|lgtm|done)\b[\s,.!]*)+$/i;
/** How a line of a log, a stack trace, a diff, a quotation or a program starts or ends. */
const MACHINE_LINE =
  /^\s*(?:[>$#] ?[$>]|> |\$ |@@|[+-]{3} |[{}\][|]|at \S+.*:\d|File "|Traceback|\d{4}-\d\d-\d\d|\d\d:\d\d:\d\d|\d+\s*[|→]|\S+:\d+[:)]|(?:npm )?(?:ERR|ERROR|WARN|WARNING|INFO|DEBUG|TRACE|FATAL|FAIL|FAILED|PASS)\b|[\w.]*(?:[Ee]rror|Exception|[Ww]arning)(?:\[\w+\])?:|\/\/)|[{};]\s*$/;
const FENCE = /^\s*(?:```|~~~|<\/?pasted)/;
const LIST_ITEM = /^\s*(?:[-*•]|\d+[.)])\s/;
const SENTENCE_END = /(?<=[.!?]\s|[。！？])(?=\S)/;
/** A line up to this long stays whole, so that a rule keeps the sentence that explains it. */
const SHORT_LINE = 240;
const CUT = "[…]\n";
const [OPEN, CLOSE] = ["<user_message>\n", "\n</user_message>"];

/** The messages, oldest first, each whole or with cuts, in at most `room` tokens. */
export function quoteInstructions(prompts: string[], room: number, countTokens: (text: string) => number): string {
  const latest = [...new Set(prompts.toReversed())].reverse();
  const messages = latest.filter((prompt) => prompt.length > 60 || !CHATTER.test(prompt)).map(splitMessage);
  // The first message usually sets the task, and the last says where it stands.
  for (const passage of [messages[0], messages.at(-1)].flatMap((message) => message ?? []))
    if (passage.kind === "prose") passage.kind = "task";

  const [frameTokens, cutTokens] = [countTokens(`${OPEN}${CUT}${CLOSE}\n`), countTokens(CUT)];
  const chosen = new Set<Passage>();
  const quoted = new Set<Passage[]>();
  let left = room;
  for (const { passage, message, before } of rankPassages(messages)) {
    const overhead = (quoted.has(message) ? 0 : frameTokens) + (before && !chosen.has(before) ? cutTokens : 0);
    // No token is longer than this, which spares counting what cannot fit.
    if (overhead + passage.text.length / 8 > left) continue;
    const tokens = overhead + countTokens(passage.text);
    if (tokens > left) continue;
    left -= tokens;
    chosen.add(passage);
    quoted.add(message);
  }
  const quote = (message: Passage[]): string =>
    message
      .map((passage, index) => {
        if (chosen.has(passage)) return passage.text;
        const before = message[index - 1];
        return !before || chosen.has(before) ? CUT : "";
      })
      .join("");
  return messages
    .filter((message) => quoted.has(message))
    .map((message) => `${OPEN}${quote(message).trimEnd()}${CLOSE}`)
    .join("\n");
}

/**
 * Taking turns keeps one long message from crowding out the others. The first message goes first, and then the rest
 * from the latest back. A rule that was repeated counts where it last stood.
 */
function rankPassages(messages: Passage[][]): { passage: Passage; message: Passage[]; before?: Passage }[] {
  const lastByText = new Map(messages.flat().map((passage) => [passage.text.trim(), passage]));
  const ranked = [...messages.slice(0, 1), ...messages.slice(1).reverse()].flatMap((message) => {
    const turns = new Map<Kind, number>();
    return message.map((passage, index) => {
      const isRepeated = isRule(passage.kind) && lastByText.get(passage.text.trim()) !== passage;
      const kind = isRepeated ? "pasted" : passage.kind;
      const turn = turns.get(kind) ?? KINDS[kind].wait;
      turns.set(kind, turn + 1);
      return { passage, message, before: message[index - 1], tier: KINDS[kind].tier, turn };
    });
  });
  return ranked.sort((a, b) => a.tier - b.tier || a.turn - b.turn);
}

/** The passages, joined, are the message. The items of a list are rules if the line that introduces them is one. */
function splitMessage(message: string): Passage[] {
  const passages: Passage[] = [];
  let isFenced = false;
  let listKind: Kind = "prose";
  for (const line of message.split(/(?<=\n)/)) {
    const last = passages.at(-1);
    const isItem = LIST_ITEM.test(line);
    const isFence = FENCE.test(line);
    const isPasted = isFenced || isFence || (!isItem && MACHINE_LINE.test(line.slice(0, SHORT_LINE)));
    if (isFence && line.split("```").length < 3) isFenced = !isFenced;
    if (last && (line.trim() === "" || (isPasted && last.kind === "pasted"))) {
      last.text += line;
    } else if (isPasted) {
      passages.push({ text: line, kind: "pasted" });
    } else {
      for (const text of line.length > SHORT_LINE ? line.split(SENTENCE_END) : [line]) {
        const kind = classifyProse(text);
        passages.push({ text, kind: isItem && isRule(listKind) && kind !== "lasting_rule" ? listKind : kind });
      }
      if (!isItem) listKind = /^#|:\W*$/.test(line.slice(-SHORT_LINE)) ? classifyProse(line) : "prose";
    }
  }
  return passages;
}

function classifyProse(text: string): Kind {
  if (LASTING_RULE.test(text)) return "lasting_rule";
  return RULE.test(text) ? "rule" : LIKELY_RULE.test(text) ? "likely_rule" : "prose";
}

function isRule(kind: Kind): boolean {
  return KINDS[kind].tier === 0;
}
