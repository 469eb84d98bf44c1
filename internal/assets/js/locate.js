// Finds the form or record that supplies what the agent leaves out.

import { heldValues } from "./controls.js";
import { here, settings } from "./manifest.js";
import { linesOf } from "./regions.js";
import { request } from "./request.js";
import { badField, failure } from "./results.js";
import { elementsOf, fillPath, rowsFor, targetOf } from "./targets.js";

/** @import { Job, Result } from "./types.js" */

/** @type {WeakSet<Element>} Forms that still show the values from before a write. Sending those would undo it. */
const outdated = new WeakSet();

/**
 * @param {Job} job
 * @param {Result} result
 */
export function noteWrite({ tool, element }, result) {
  if (result.stale) for (const form of document.forms) outdated.add(form);
  else if (element && result.status !== "error" && !tool.annotations?.readOnlyHint) outdated.add(element);
}

/**
 * A form with a required field still empty makes a new record, so it has no values to go out of date.
 * @param {Job} job
 * @param {Element} form
 */
function isBlank({ tool }, form) {
  const held = heldValues(form).map(([name]) => name);
  const shown = (tool.inputSchema.required ?? []).map((name) => tool.wire?.[name] ?? name);
  return (
    !held.length ||
    shown.some((name) => !held.includes(name) && form.querySelector(`[name="${CSS.escape(name)}"]:not([type=hidden])`))
  );
}

/**
 * Picks the form or button of the record that the input names.
 * @param {Job} job
 * @returns {Promise<Result | undefined>}
 */
export async function locate(job) {
  const { tool, input = {}, signal } = job;
  const all = tool.json && !tool.review ? [] : elementsOf(tool);
  let rows = rowsFor(tool, input, all);
  const form = rows[0]?.closest("form");
  const old = tool.exposed && !tool.review && tool.method !== "GET" && form && outdated.has(form) && !isBlank(job, form);
  // A fresh copy of the form has the present values. Only one that htmx must send from is used as it is.
  const fetches = tool.from && !tool.review && (!form || settings.posted || !targetOf(form).byHtmx);
  if (old || fetches) {
    const address = tool.from ? fillPath(tool.from, input) : (settings.posted && document.referrer) || here();
    const xhr = await request(address, { "Cache-Control": "no-cache" }, { signal, text: tool.json });
    if (xhr.status === 404) return failure("not_found", "There is no such record, or the person may not see it.");
    // Without its values the call goes all the same, for the server to say why: it may be that nobody is signed in.
    if (tool.json) job.record = xhr.status === 200 ? xhr.response : "";
    rows = !tool.json && xhr.response ? rowsFor(tool, input, elementsOf(tool, xhr.response)) : [];
    if (!tool.from && !rows.length)
      return failure("unavailable", "The form is out of date, so nothing was done. Reload the page.");
    if (!tool.from) job.seen = linesOf(xhr.response);
  } else if (!rows.length && (tool.needsForm || (tool.exposed && all.length && tool.method !== "GET"))) {
    return failure(
      "unavailable",
      "Nothing was done: the page has no form or button for this record. Check its id, or show it first.",
    );
  }
  const missing = tool.inputSchema.required?.find((name) => !(name in input));
  if (rows.length > 1 && tool.exposed && tool.method !== "GET") {
    return missing
      ? badField(missing, "is required")
      : failure("unavailable", "Several forms fit this input, so nothing was done.");
  }
  job.element = rows[0];
  return wouldBlank(job);
}

/**
 * A route declared with Handle gets only what the agent sent. On an edit form, that would clear the rest.
 * @param {Job} job
 */
function wouldBlank({ tool, input = {}, element }) {
  const { properties = {} } = tool.inputSchema;
  const edits =
    !tool.exposed &&
    !tool.review &&
    !tool.annotations?.readOnlyHint &&
    (/\{|^P[AU]/.test(tool.method + tool.path) || "id" in input);
  for (const [control, value] of edits && element && !settings.posted ? heldValues(element) : []) {
    const name = Object.keys(properties).find((field) => (tool.wire?.[field] ?? field) === control);
    if (name && !(name in input) && !/null/.test(`${properties[name].type}`) && `${properties[name].default}` !== value) {
      return badField(name, `is ${JSON.stringify(`${value}`.slice(0, 200))} now; send that to keep it, or a new value`);
    }
  }
}
