// A reviewed form that the runtime has taken over.

import { submit } from "./call.js";
import { fillForm, isDirty, setDraftAside } from "./controls.js";
import { locate } from "./locate.js";
import { badField, failure, notNow } from "./results.js";
import { submitterOf } from "./send.js";
import { announce } from "./status.js";

/** @import { Job, Result } from "./types.js" */

/** @type {Map<Element, () => void>} Ends the review that a form is in. */
const reviews = new Map();

/**
 * Fills the form and waits for the person to submit it.
 * @param {Job} job
 * @returns {Promise<Result>}
 */
export async function review(job) {
  const { tool, input = {}, signal } = job;
  const unknown = Object.keys(input).find((name) => !tool.inputSchema.properties?.[name] && !(name in (tool.fixed ?? {})));
  const refusal = unknown ? badField(unknown, "is not a known field") : await locate(job);
  const form = job.element?.isConnected && job.element.ownerDocument === document && job.element.closest("form");
  if (refusal || !form) return refusal ?? notNow();
  reviews.get(form)?.();
  const restore = setDraftAside(form);
  const unfit = fillForm(form, tool, input);
  if (unfit) {
    restore();
    return badField(unfit, "is not a value that the form can hold");
  }
  form.setAttribute("data-webmcp-review", "");
  submitterOf(form)?.focus();
  announce(tool, "filled in the form for you to check and submit");
  const waiting = new AbortController();
  let keepEdits = () => {};
  /** @type {FormData | undefined} */
  const fields = await new Promise((resolve) => {
    /** @param {FormData} [sent] */
    const end = (sent) => {
      waiting.abort();
      gone.disconnect();
      reviews.delete(form);
      form.removeAttribute("data-webmcp-review");
      if (sent && isDirty(form)) keepEdits = setDraftAside(form);
      restore();
      resolve(sent);
    };
    const gone = new MutationObserver(() => form.isConnected || end());
    gone.observe(document, { childList: true, subtree: true });
    reviews.set(form, end);
    signal?.addEventListener("abort", () => end(), { signal: waiting.signal });
    const hold = (/** @type {SubmitEvent} */ event) => {
      if (event.target !== form) return;
      event.preventDefault();
      event.stopImmediatePropagation();
      end(new FormData(form, event.submitter));
    };
    addEventListener("submit", hold, { capture: true, signal: waiting.signal });
  });
  if (!fields) return failure("declined", "The person did not submit the form, so nothing was done.");
  const result = await submit({ tool, fields, element: form, signal });
  if (result.status === "error") keepEdits();
  return result;
}
