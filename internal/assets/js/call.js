// One call, from the agent's input to its result. Nothing here throws: an exception would lose its message.

import { sendByHtmx } from "./htmx-call.js";
import { locate, noteWrite } from "./locate.js";
import { tools } from "./manifest.js";
import { leaveIfDue, updatePage } from "./page.js";
import { isLeaving } from "./registry.js";
import { request } from "./request.js";
import { badField, notNow } from "./results.js";
import { review } from "./review.js";
import { answerOf, callHeaders, randomID, send, unanswered } from "./send.js";
import { announceCarried } from "./status.js";
import { inherited } from "./targets.js";

/** @import { Claims, Input, Job, Logged, Result, Tool } from "./types.js" */

export const arrive = () => announceCarried();

/** Tells the inspector of each call. */
export const calls = new EventTarget();

/**
 * @param {string} name
 * @param {unknown} given
 * @param {AbortSignal} [signal]
 * @returns {Promise<Result>}
 */
export async function execute(name, given, signal) {
  const tool = tools.get(name);
  if (!tool?.path || isLeaving()) return notNow();
  const input = /** @type {Input} */ (given ?? {});
  const refusal = unsendable(tool, input);
  if (refusal) return refusal;
  /** @type {Job} */
  const job = { tool, input: { ...input, ...tool.fixed }, signal };
  return tool.review ? review(job) : submit(job);
}

/**
 * What would be changed or lost on the way to the server.
 * @param {Tool} tool
 * @param {Input} input
 */
function unsendable(tool, input) {
  if (typeof input !== "object" || Array.isArray(input)) return badField("", "must be an object");
  for (const [name, value] of Object.entries(tool.fixed ?? {})) {
    if (name in input && `${input[name]}` !== `${value}`) return badField(name, `is ${JSON.stringify(value)} on this page`);
  }
  for (const [, name] of tool.path.matchAll(/\{(\*|[^}*]+)\*?\}/g)) {
    const value = tool.fixed?.[name] ?? input[name];
    if (value === undefined) return badField(name, "is required");
    if (typeof value === "object" || /^$|(^|\/)\.\.?($|\/)/.test(`${value}`))
      return badField(name, "cannot be part of an address");
  }
  /** @type {Result | undefined} */
  let refusal;
  JSON.stringify(input, (name, value) => {
    if (typeof value === "number" && !(Math.abs(value) <= Number.MAX_SAFE_INTEGER))
      refusal = badField(name, "is too large to arrive exactly");
    return value;
  });
  return refusal;
}

// Calls take turns, so that each sees the page as the one before left it.
/** @type {Promise<unknown>} */
let queue = Promise.resolve();

/**
 * The one way to the server, for every kind of tool.
 * @param {Job} job
 * @returns {Promise<Result>}
 */
export function submit(job) {
  const turn = queue.then(async () => {
    const started = performance.now();
    const result = await perform(job).catch((error) => {
      console.warn("webmcp:", error);
      return unanswered(job.tool, 0).result;
    });
    /** @type {Logged} */
    const detail = {
      name: job.tool.name,
      input: job.input ?? Object.fromEntries(job.fields ?? []),
      result,
      ms: performance.now() - started,
    };
    calls.dispatchEvent(new CustomEvent("call", { detail }));
    return result;
  });
  queue = turn;
  turn.then(() => queue === turn && leaveIfDue());
  return turn;
}

/** @param {Job} job */
async function perform(job) {
  const { tool, signal } = job;
  const refusal = isLeaving() || signal?.aborted ? notNow() : job.input && (await locate(job));
  if (refusal) return refusal;
  const { element } = job;
  /** @type {Claims} */
  const claims = {
    question: (element && tool.method !== "GET" && inherited(element, "confirm")[0]) || "",
    show: element ? "1" : "",
  };
  if (claims.question === "unset") claims.question = "";
  for (;;) {
    claims.id = randomID(); // the browser may send a request twice; the server runs each id once
    let answer = (await sendByHtmx(job, claims)) ?? (await send(job, claims));
    const { confirm } = answer.reply;
    if (confirm) {
      const typed = await (await import("./dialog.js")).start(confirm, signal);
      Object.assign(claims, { approval: confirm.token, answer: typed ?? "", declined: typed === undefined ? "1" : "" });
      if (signal?.aborted) job.signal = undefined; // the server still hears of it
      continue;
    }
    // The app redirected, and only the page that it leads to can tell how the call ended.
    for (let hops = 0; answer.reply.follow && answer.reply.goto && hops < 5; hops++) {
      const { goto } = answer.reply;
      answer = answerOf(tool, await request(goto, callHeaders(tool, { landing: "1" }), { signal }));
      answer.reply.goto ??= goto;
      if (answer.reply.result.status === "error" && !answer.reply.landed) answer.reply = { ...unanswered(tool, 0), goto };
    }
    await updatePage(job, answer);
    const { result } = answer.reply;
    noteWrite(job, result);
    // A redirect may carry a secret for the person.
    if (result.page) result.page = result.page.replace(/([?&][^=&]*(?:token|key|secret|pass|code|sig)[^=&]*=)[^&]*/gi, "$1…");
    return result;
  }
}
