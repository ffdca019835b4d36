/** Tells prose from paths, file names and identifiers, whose parts say nothing about the work that is asked for. */
import { forEachPiece, TextBuilder } from "./pieces.ts";
import { respell } from "./typos.ts";
import { has, isOneOf } from "./words.ts";

/** With one of these first, `a/b` is a path or a branch. Otherwise it is two words, as in "staging/production". */
const FOLDERS =
  "src,lib,app,apps,api,docs,doc,test,tests,spec,pkg,cmd,internal,packages,components,pages,routes,services,modules," +
  "utils,config,scripts,assets,public,examples,feature,feat,fix,bugfix,hotfix,chore,release,origin";
const BRANDS = "git_hub,git_lab,pay_pal,type_script,java_script";
/** To name one of these files is to name the credentials in it. */
const SECRET_FILES =
  "id_rsa,id_ed25519,pem,tfvars,kubeconfig,aws credentials,env local,env prod*,env development,env staging";
const SECRET_ENDINGS = "key,token,secret,password";
const FUNCTION_VERBS = "get,set,fetch,check,validate,verify,refresh,hash,parse,read,load,create,make,is,has,use";

/** Returns the words with each name replaced by a word for its kind, hyphenated words split, and typos corrected. */
export function toProse(words: string): string {
  const prose = new TextBuilder();
  forEachPiece(words, " ", (word) => prose.add(`${isJoined(word) ? readJoined(word) : respell(word)} `));
  return prose.text().slice(0, -1);
}

function isJoined(word: string): boolean {
  return word.length > 2 && (word.includes(".") || word.includes("_") || word.includes("/") || word.includes("-"));
}

function readJoined(word: string): string {
  if (isOneOf(word, BRANDS)) return word.replace("_", "");
  const parts = word.replaceAll(".", "-").replaceAll("_", "-").replaceAll("/", "-").split("-");
  const [first, last] = [parts[0], parts.at(-1)];
  const isMarked = word.includes(".") || word.includes("_");
  const isPair = parts.length === 2 && first && last && !(word.includes("/") && isOneOf(first, FOLDERS));
  // In a writing system without spaces, a name is joined to the words around it.
  const isUnspaced = Buffer.byteLength(word) > word.length + 4;
  if ((isPair && !isMarked) || isUnspaced || isOneOf(first, "force,mkfs")) return parts.map(respell).join(" ");
  if (has(` ${word.includes("id_") ? word.slice(word.lastIndexOf("/") + 1) : parts.join(" ")} `, SECRET_FILES)) {
    if (!isOneOf(last, "md,ts,js,py,go,rs,pub")) return "credentials";
  }
  if (first && Number(first) >= 0) return "0";
  if (word.includes(".") || word.includes("/")) return "_path";
  // `getToken` and `nextToken` are code, but `NEXT_AUTH_SECRET` holds a value.
  const isCode = isOneOf(first, FUNCTION_VERBS) || (first === "next" && last !== "secret");
  return isOneOf(last, SECRET_ENDINGS) && !isCode ? "_secret" : "_name";
}
