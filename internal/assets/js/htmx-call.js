// Lets htmx send a call and swap its response, as it does for a person.

import { carrierOf, setDraftAside } from "./controls.js";
import { onHtmx, RESPONSE, responseOf } from "./htmx.js";
import { heldNames } from "./probe.js";
import { besideFields, callHeaders, submitterOf, unanswered } from "./send.js";
import { elementsOf, hx, rowsFor, targetOf } from "./targets.js";

/** @import { Answer, Claims, Job, Reply } from "./types.js" */

const pause = (/** @type {number} */ ms) => new Promise((resolve) => setTimeout(resolve, ms));

/**
 * @param {Job} job
 * @param {Claims} claims
 * @returns {Promise<Answer | undefined>} Nothing if htmx does not send for this element.
 */
export async function sendByHtmx(job, claims) {
  const { tool, element, input, signal } = job;
  if (element?.ownerDocument !== document || job.native || !targetOf(element).byHtmx) return;
  const usual = element.matches("form") ? "submit" : element.matches("input,select,textarea") ? "change" : "click";
  // A trigger with a delay or a filter might fire later, unmarked.
  const trigger = (hx(element, "trigger") ?? usual)
    .split(/\s*,\s*/)
    .find((name) => /^[\w-]+$/.test(name) && !/^(load|revealed|intersect)$/.test(name));
  if (!trigger) return;

  const form = element.closest("form");
  const carry = form && carrierOf(form);
  const listening = new AbortController();
  const on = (/** @type {string} */ names, /** @type {Parameters<typeof onHtmx>[1]} */ listener) =>
    onHtmx(
      names,
      (detail, event) =>
        (detail.ctx?.sourceElement ?? detail.requestConfig?.elt ?? detail.elt) === element && listener(detail, event),
      listening.signal,
    );
  /** @type {Reply | undefined} */
  let reply;
  let armed = false;
  let sent = false;
  let status = 0;
  const { promise: ended, resolve: end } = Promise.withResolvers();

  // The question of hx-confirm is asked in the approval dialog, where the server can insist on it.
  on("confirm", (detail, event) => {
    armed = true;
    if (!claims.question) return;
    event.preventDefault();
    event.stopImmediatePropagation();
    detail.issueRequest(true);
  });
  on("configRequest config:request", ({ ctx, headers = ctx.request.headers, parameters }) => {
    armed = true;
    Object.assign(headers, callHeaders(tool, { ...claims, held: heldNames() }));
    const button = form === element ? submitterOf(element) : null;
    /** @type {Record<string, unknown>} */
    const values = { ...(button?.name && input && { [button.name]: button.value }), ...besideFields(job) };
    // A reviewed form has already been put back, so what the person submitted is written here.
    for (const name of job.fields ? [...(ctx?.request.body.keys() ?? Object.keys(parameters))] : []) {
      if (form?.querySelector(`[name="${CSS.escape(name)}"]`)) values[name] = [];
    }
    for (const name of job.fields?.keys() ?? []) values[name] = job.fields?.getAll(name);
    for (const [name, value] of Object.entries(values)) {
      if (!ctx) parameters[name] = value;
      else {
        ctx.request.body.delete(name);
        for (const item of [value].flat()) ctx.request.body.append(name, item);
      }
    }
  });
  on("beforeSend before:request", ({ xhr, ctx }) => {
    sent = true;
    xhr?.addEventListener("loadend", end);
    // By then htmx 4 may have given the request another source element.
    onHtmx("finally:request", (detail) => detail.ctx === ctx && end(0), listening.signal);
    signal?.addEventListener("abort", () => (xhr ?? ctx.request).abort());
  });
  on(RESPONSE, (detail, event) => {
    const response = responseOf(detail);
    status = response.status;
    if (!response.header("WebMCP-Reply")) return;
    const cut = response.text.indexOf("-->");
    const text = response.text.slice(cut + 3);
    reply = JSON.parse(response.text.slice(11, cut));
    // The app's listeners get its own response; a refusal of ours is not for them.
    if (!reply?.status) event.preventDefault();
    else if (detail.ctx) Object.assign(detail.ctx, { text }).response.status = reply.status;
    else
      Object.defineProperties(detail.xhr, {
        response: { value: text },
        responseText: { value: text },
        status: { value: reply.status },
      });
  });

  const restore = form && setDraftAside(form);
  const validates = form && !form.hasAttribute("novalidate");
  if (validates) form.setAttribute("novalidate", ""); // the agent's values are not in the form; the server checks them
  element.dispatchEvent(new Event(trigger, { bubbles: true, cancelable: true }));

  // The app's own htmx:confirm listener may be asking the person, and htmx reads the form only after that.
  for (let waited = 0; !sent && !signal?.aborted && waited < (armed ? 60_000 : 50); waited += 5) await pause(waited && 5);
  if (validates) form.removeAttribute("novalidate");
  restore?.();
  if (sent) await ended;
  listening.abort();
  if (!sent && !armed) return;
  if (!sent)
    return {
      reply: { result: { status: "unconfirmed", message: "The page is holding the request back, and may still send it." } },
    };

  // New content has no behaviour until htmx has settled it.
  for (let i = 0; i < 400 && document.querySelector(".htmx-swapping,.htmx-settling,.htmx-added"); i++) await pause(5);
  reply ??= unanswered(tool, status);
  const [fresh] = rowsFor(tool, input ?? {}, elementsOf(tool));
  if (fresh && reply.status) carry?.(fresh, reply.result.status === "error");
  return { reply, swapped: !!reply.status };
}
