/** The rules' guess at what kind of work a prompt asks for. Economy needs every clause to be recognised as cheap. */
import type { Work } from "../terms.ts";
import { QUOTATION } from "./quotes.ts";
import { after, has, isOneOf } from "./words.ts";

const SMALL_TALK =
  "hi,hello,hey,there,morning,good,thanks,thank,thx,ty,you,a,lot,so,very,much,cheers,ok,okay,k,yes,yeah,yep,yup,y,no,nope,n," +
  "sure,great,nice,cool,perfect,awesome,excellent,lgtm,looks,sounds,that,thats,it,its,is,this,works,worked,now,job,work,well," +
  "done,got,makes,sense,please,go,on,ahead,continue,proceed,do,bye,goodbye,see,later,never,mind,nevermind,sorry,how,are,to,me," +
  "can,help,hows,going,all,for,today,right,fine,wait,stop,merci,bonjour,salut,oui,danke,hallo,ja,gracias,hola,sí,obrigado,спасибо,привет,谢谢,你好,ありがとう";
const MAX_SMALL_TALK_WORDS = 10;

const ARCHITECTURE =
  "architect*,rearchitect*,re-architect*,system design,high-level design,design a,design an,design the,design our,design how," +
  "redesign*,microservice*,monolith,service boundaries,architektur*,arquitectura,архитектур*";
const ANALYSIS =
  "why,root cause,root-cause,analy*,investigat*,diagnos*,audit,review,assess,evaluate,compare,tradeoff*,trade-off*," +
  "pros and cons,prove,figure out,whats wrong,what is wrong,what causes,whats causing,what is causing,best way,best approach," +
  "should we,is it safe,implications,pourquoi,warum,por qué,analiza*,почему";
const COMPLEX =
  "refactor*,migrat*,rewrite,port,debug*,concurren*,race,deadlock*,thread-safe,thread safe,lock-free,memory leak," +
  "performance,optimi*,algorithm*,parser,compiler,scheduler,distributed,transaction*,end-to-end,backward compat*,flaky";
const BROAD = "all,every,each,entire,whole,across,everywhere,throughout,codebase,project-wide,repo-wide";
const BUILDS =
  "implement*,build,create,develop,add,write,make,fix,change,update,remove,delete,replace,convert,integrate,install," +
  "upgrade,deploy,set up,configure,enable,handle,support,move,merge,push,commit,apply,solve,resolve,repair,improve";

const LOOKS =
  "what,whats,where,wheres,which,who,when did,when was,how many,how much,is there,are there,do we,list,show me,find,locate,search for,grep,look up," +
  "count the,summarize,summarise,describe,explain,tell me,give me the,give me a list";
/** With these, "list the orders" describes a feature. */
const BEHAVIOUR = "when,whenever,while,if,instead,page,screen,sidebar,dashboard,automatically,so that";
const LANGUAGES = "english,french,german,spanish,italian,portuguese,dutch,russian,chinese,japanese,korean";
const HARD_TO_FIND =
  "bug*,cause*,wrong,problem*,issue*,fail*,crash*,error*,slow*,broken,leak*,best,should,would,way,how to";
const COMPOSES = "write,draft,suggest,give me,come up with,brainstorm,compose,tell me,think of";
const SMALL_TEXTS =
  "haiku,poem,limerick,joke,slogan,tagline,tweet,names,name for,title,titles,commit message,greeting,story,one-liner";
const EDITS = "fix,correct,add,update,change,remove,delete,bump,set,sort,reword,rephrase,replace,there is,theres";
const SMALL_THINGS =
  "typo*,spelling,misspel*,grammar,comment,docstring,whitespace,indentation,trailing comma,semicolon,unused import*," +
  "unused variable,imports,version,copyright,wording,label,broken link,changelog entry,log message,heading,placeholder,badge";
const SMALL_EDITS = "rename,reword,reformat,capitalize,capitalise,uncomment,comment out";
const DETERMINERS = "the,a,an,this,that,my,our,about,last";
const CONSTRAINTS =
  "dont,do not,no,only,keep it,nothing else,thanks,thank you,in one,in a,in two,briefly,be brief,not,this is not,a typo,quotation should be";
/** How far into a clause its object is looked for. */
const OBJECT_WORDS = 6;
const MAX_ECONOMY_CHARACTERS = 500;
const MAX_ECONOMY_PASTE = 4000;

export function isSmallTalk(clauses: string[]): boolean {
  const words = clauses
    .join("")
    .replaceAll("  ", " ")
    .trim()
    .split(" ", MAX_SMALL_TALK_WORDS + 1);
  if (words.length > MAX_SMALL_TALK_WORDS) return false;
  for (const word of words) if (word && !isOneOf(word, SMALL_TALK)) return false;
  return true;
}

/** Undefined where the rules cannot tell. */
export function workOf(clauses: string[], promptLength: number): Work | undefined {
  const words = clauses.join("|");
  const mayBeCheap = words.length <= MAX_ECONOMY_CHARACTERS && promptLength <= MAX_ECONOMY_PASTE;
  const cheap = mayBeCheap ? cheapWork(clauses) : undefined;
  // "Fix the typo in the parser" is about a typo.
  if (cheap === "bounded_edit" && clauses.length === 1 && has(words, "typo in,typo on,spelling of")) return cheap;
  if (has(words, ARCHITECTURE)) return "architecture";
  if (has(words, ANALYSIS)) return "analysis";
  if (has(words, COMPLEX)) return "complex_coding";
  return cheap ?? (has(words, BUILDS) ? "implementation" : undefined);
}

function cheapWork(clauses: string[]): Work | undefined {
  const kinds: ReturnType<typeof kindOf>[] = [];
  for (const clause of clauses) {
    const kind = kindOf(clause);
    if (!kind) return undefined;
    kinds.push(kind);
  }
  if (kinds.includes("bounded_edit")) return has(clauses.join("|"), BROAD) ? undefined : "bounded_edit";
  return kinds.includes("read_only") && !kinds.includes("fix it") ? "read_only" : undefined;
}

function kindOf(clause: string): "read_only" | "bounded_edit" | "fix it" | "aside" | undefined {
  const words = clause.trim().split(" ");
  const head = ` ${words.slice(0, OBJECT_WORDS).join(" ")} `;
  if (after(clause, "fix it,correct it") === " ") return "fix it";
  if (after(clause, CONSTRAINTS) && !after(clause, "only,in a,dont forget,do not forget")) return "aside";
  // A second verb is a second job, as in "add a comment to implement retries".
  if (words.slice(1).some((word, at) => has(` ${word} `, BUILDS) && !isOneOf(words[at], DETERMINERS))) {
    return undefined;
  }
  if (after(clause, "read,open") && words.length === 2 && clause.includes(".")) return "read_only";
  if (after(clause, "change,set,bump") && has(clause, "to") && Number(words[words.indexOf("to") + 1]) >= 0)
    return "bounded_edit";
  if (after(clause, "translate"))
    return has(clause, LANGUAGES) && !has(clause, `${BROAD},app,ui,site`) ? "read_only" : undefined;
  if (after(clause, "list,count") && has(clause, BEHAVIOUR)) return undefined;
  if (after(clause, SMALL_EDITS) || (after(clause, EDITS) && endsObject(head))) return "bounded_edit";
  if (after(clause, COMPOSES) && has(head, SMALL_TEXTS) && !has(clause, "generator,parser,api,service"))
    return "read_only";
  if (after(clause, LOOKS)) return has(clause, HARD_TO_FIND) ? undefined : "read_only";
  const isName = words.length === 1 && (clause.includes(".") || clause === QUOTATION);
  return isName || isSmallTalk([clause]) ? "aside" : undefined;
}

/** Whether a small thing is the object itself: "a comment to", but not "a comment system". */
function endsObject(head: string): boolean {
  const words = head.trim().split(" ");
  return words.some(
    (word, at) =>
      has(` ${words[at - 1]} ${word} `, SMALL_THINGS) &&
      !has(` ${words[at - 1]} `, SMALL_THINGS) &&
      !words.slice(0, at).some((earlier) => isOneOf(earlier, "to,for,in,of,with,that")) &&
      isOneOf(
        words[at + 1] ?? "in",
        "in,on,to,of,from,at,for,above,below,here,year,number,text,mistake,error,explaining,saying,please",
      ),
  );
}
