/**
 * Floors: the lowest routes that a prompt may get. A false alarm only costs money, so the lists err towards matching.
 */
import { toProse } from "./names.ts";
import { affirms, findTextAfter, has, hasUnspaced, listClausesAfter } from "./words.ts";

export type Floor = "sensitive" | "recurring_failure" | "explicit_depth" | "more_reasoning" | "orchestration";

const SENSITIVE =
  "credential*,password*,passwd,passphrase*,secret,secrets,api key*,apikey*,access key*,private key*,ssh key*," +
  "signing key*,encryption key*,id rsa,keychain,keystore,vault,kms,encrypt*,decrypt*,tls cert*,ssl cert*," +
  "| env,env file*,dotenv,npmrc,netrc,pgpass,pem,kubeconfig,tfvars,my token,our token,token in,token from," +
  "auth,authn,authz,authenticat*,unauthenticat*,authoriz*,authoris*,oauth*,oidc,saml,sso,jwt*,mfa,2fa,otp,totp," +
  "login*,logins,sign in,signin,rbac,iam,csrf,xss,sql injection,vulnerab*,security,privilege*,session cookie*," +
  "access token*,refresh token*,bearer,api token*,session token*,gitlab token*,github token*,access control," +
  "payment*,billing,stripe,paypal,credit card*,card number*,refund*,payout*,payroll,checkout flow,pci,iban," +
  "prod,production,live database,live db,live data,customer data,customer record*,user data,personal data,pii,gdpr,hipaa," +
  "rm rf,rm fr,rm r,force push*,push force,push f,reset hard,git clean,filter branch,filter repo,delete from,truncate table," +
  "terraform destroy,kubectl delete,helm uninstall,mkfs,dd if,flushall,flushdb,irreversibl*,destructive," +
  "mot de passe,mots de passe,identifiants,authentifi*,paiement*,passwort*,passwört*,zugangsdaten,anmeld*,zahlung*," +
  "produktion*,contraseña*,credenciales,autentica*,pago,pagos,producción,produccion,senha*,pagamento*,produção," +
  "парол*,аутентификац*,авторизац*,платеж*,платёж*,оплат*,продакш*";
const SENSITIVE_UNSPACED = "密码,密钥,凭证,认证,支付,生产环境,生产数据,パスワード,認証,決済,本番,비밀번호,인증,결제";
const DESTROYS =
  "delete,deleting,drop,dropping,truncate,wipe,purge,erase,destroy,nuke,tear down,remove all,supprime*,lösch*,borra*,elimina*";
const STORES =
  "database*,db,table,tables,schema,bucket*,volume*,cluster*,namespace*,backup*,snapshot*,branch*,account*,users," +
  "record*,rows,data,disk*,history,everything,all,director*,folder*,environment*,base de,datenbank*";
/**
 * A destructive verb followed by one of these destroys no data: "a drop down in the table", "delete all the debug
 * prints".
 */
const HARMLESS =
  "down,zone,shadow,button,buttons,icon,icons,unused import*,commented,debug,dead code,trailing,leftover debug,print*,console";
const QUANTIFIERS = "all of the,all the,all,the";

const RECURS =
  "keeps failing,keep failing,kept failing,keeps on failing,keep getting,keeps getting,keeps crashing,keep crashing," +
  "keeps happening,keeps breaking,keep breaking,keeps coming back,keeps throwing,keeps timing out,keep timing out," +
  "keeps hanging,keeps erroring,keeps dying,keep hitting,continues to fail,same error again,same error as before," +
  "same failure,error again,fails again,failed again,failing again,broke again,broken again,crashed again," +
  "crashes again,error persists,problem persists,issue persists,bug persists,bug is back,error is back," +
  "not working again,isnt working again,isnt working | again,error is still,bug is still,issue is still,problem is still," +
  "that didnt work,that did not work,that didnt fix,that did not fix,didnt fix it,fix didnt work,fix did not work," +
  "échoue toujours,échoue encore,toujours la même erreur,toujours cette erreur,marche toujours pas,fonctionne toujours pas," +
  "sigue fallando,sigue sin funcionar,sigue dando,continua falhando,ainda falha,ainda não funciona";
const RECURS_UNSPACED =
  "仍然报错,还是报错,仍然失败,还是失败,一直失败,一直报错,まだエラー,まだ失敗,여전히 실패,여전히 오류";
const STILL = "still,stil,sitll,second time,third time,fourth time,fifth time,immer noch,weiterhin,все еще,всё ещё";
const FAILURES =
  "fail*,error*,broken,breaks,crash*,throw*,hang*,happen*,not work*,not fixed,not pass*,doesnt,does not,wont,cant,isnt work*," +
  "wrong,red,flaky,stops,stuck,freez*,dies,timing out,times out,timeout*,exception*,segfault*,panic*,leak*,same,no luck,500*,404*,fehl*,nicht,ошибк*,пада*,не работает";
/** These words mark a wish, not a failure, as in "make sure it still throws". */
const WISHES = "sure,ensure,verify,check,confirm,should,must,if,whether,no longer";
/** These words mark a need, not a failure, as in "do we still need the error page". */
const NEEDS = "need,needs,needed,use,uses,used,using,want,support,supports,supported,log,logs";

const DEPTH =
  "think hard,think deeply,think carefully,think really hard,think very hard,think this through,reason carefully," +
  "high effort,high reasoning,deep reasoning," +
  "in depth,deep dive,deep analysis,deeply,thorough analysis,thoroughly,exhaustive*,rigorous*,en profondeur,gründlich*,a fondo";
const MORE_REASONING =
  "ultrathink,ultra think,think harder,think longer,think more,reason harder,more reasoning,deeper reasoning," +
  "xhigh reasoning,xhigh effort,extra high reasoning,extra high effort,higher reasoning,higher effort," +
  "extra reasoning,max reasoning,maximum reasoning,highest reasoning,ultra reasoning,ultra effort,use ultra," +
  "max effort,maximum effort,highest effort,as hard as you can,increase the reasoning,increase reasoning,escalate the reasoning";

const PLANS = "plan,plans,planning,design*,architect*,strategy,propose,blueprint,work out,decide,how should";
const ORCHESTRATES =
  "multi agent,multiagent,agent swarm*,agent pipeline*,agent team*,agent hierarchy,model routing,model router,model selection";
const COORDINATES = "orchestrat*,coordinat*,delegat*,routing,route,hand off,handoff*,split,assign*";
const AGENTS = "agent,agents,subagent*,llm*,models";

/** Every floor needs one of these phrases, so a passage that has none can be passed over. */
export const FLOOR_CUES = `${SENSITIVE},id ed25519,${DESTROYS},${RECURS},${STILL},${DEPTH},${MORE_REASONING},${PLANS},${ORCHESTRATES},${COORDINATES}`;
export const UNSPACED_CUES = `${SENSITIVE_UNSPACED},${RECURS_UNSPACED}`;

/**
 * Both texts come from `toProse`. `own` is what the user says. Danger is looked for in `all`, because a pasted command
 * is as dangerous as a typed one.
 */
export function findFloors(own: string, all: string): Floor[] {
  const floors: Floor[] = [];
  if (isSensitive(all)) floors.push("sensitive");
  if (recurs(own)) floors.push("recurring_failure");
  if (affirms(own, DEPTH)) floors.push("explicit_depth");
  if (affirms(own, MORE_REASONING)) floors.push("more_reasoning");
  if (has(own, PLANS) && (has(own, ORCHESTRATES) || coordinatesAgents(own))) {
    floors.push("orchestration");
  }
  return floors;
}

/** Whether a child's task is sensitive, which is the only floor that applies to a task too. */
export function isSensitiveTask(words: string): boolean {
  const prose = toProse(words);
  return isSensitive(prose) || has(prose, "_secret");
}

function isSensitive(words: string): boolean {
  return has(words, SENSITIVE) || hasUnspaced(words, SENSITIVE_UNSPACED) || destroysStore(words);
}

function recurs(own: string): boolean {
  if (affirms(own, RECURS, WISHES) || hasUnspaced(own, RECURS_UNSPACED)) return true;
  const rests = listClausesAfter(own, STILL, WISHES);
  return rests !== "" && rests.split("|").some((rest) => !findTextAfter(rest, NEEDS) && has(rest, FAILURES));
}

function destroysStore(words: string): boolean {
  const rests = listClausesAfter(words.replaceAll(" drag and drop ", " drag "), DESTROYS, "").split("|");
  return rests.some((rest) => has(rest, STORES) && !findTextAfter(findTextAfter(rest, QUANTIFIERS) ?? rest, HARMLESS));
}

function coordinatesAgents(own: string): boolean {
  return own.split("|").some((clause) => has(clause, COORDINATES) && has(clause, AGENTS));
}
