// Keeps what the browser lists equal to what the page offers.

import { controlsIn, heldValues, isDirty } from "./controls.js";
import { describeTools } from "./descriptors.js";
import { withCalls } from "./later.js";
import { tools } from "./manifest.js";
import { outputSchema } from "./results.js";
import { elementsOf, targetOf } from "./targets.js";

/** @import { Tool } from "./types.js" */

/** @type {Map<string, string>} How each tool on offer is registered, and why. */
export const modes = new Map();

/** @type {Map<string, {signature: string, controller: AbortController}>} */
const registered = new Map();

/** @type {Promise<unknown>} Resolves once the browser has dropped the forms that were taken over. */
let released = Promise.resolve();

/** @type {Promise<unknown>} */
let registering = released;

// Chromium's DevTools drop a schema whose widest character is Latin-1, such as "é".
const LATIN1 = /[\x80-\xff]/;

/** Set from a call's end until the next page: a call that started now would lose its result. */
let leaving = false;

export const isLeaving = () => leaving;

/** @param {boolean} value */
export function setLeaving(value) {
  leaving = value;
  return sync();
}

/**
 * Why the browser's own filling of this form would not be exact, if it would not.
 * @param {Tool} tool
 * @param {Element[]} elements
 */
export function inexact(tool, elements) {
  const [form] = elements;
  const fields = tool.inputSchema.properties ?? {};
  const inPath = (/** @type {string} */ name) => tool.path.includes(`{${name}}`);
  if (elements.length > 1) return "it has one form per row";
  if (tool.annotations?.consequentialHint || tool.exposedTo) return "a form cannot carry its hint or origins";
  if (targetOf(form).byHtmx || tool.json || tool.form) return "a script sends its form";
  if (isDirty(form)) return "the person has edited its form";
  if (heldValues(form).some(([name, value]) => `${fields[name]?.default}` !== value)) return "its form holds values";
  const controls = controlsIn(form).filter((control) => control.type !== "hidden");
  const asked = Object.keys(fields).filter((name) => !inPath(name));
  if (controls.some((c) => !fields[c.name]) || asked.some((name) => !controls.some((c) => c.name === name))) {
    return "its controls are not its fields";
  }
  if (form.querySelector("[type=range],[type=checkbox],[type*=time],:disabled,[readonly]") || !form.checkVisibility()) {
    return "the browser misreads a control";
  }
  // The browser rounds to six digits whatever is not an int32.
  const rounds = Object.values(fields).some(
    ({ type = "number", minimum = -Infinity, maximum = Infinity, enum: choices }) =>
      /number|array|object/.test(`${type}`) || (/integer/.test(`${type}`) && !choices && Math.max(-minimum, maximum) >= 2 ** 31),
  );
  if (rounds) return "the browser would round a number";
  if (LATIN1.test(form.textContent + JSON.stringify(fields))) return "DevTools would lose its schema";
  if (!form.querySelector("button:not([type=button],[type=reset]),[type=submit]")) return "its form has no submit button";
}

/**
 * @param {Tool} tool
 * @param {Element[]} elements
 */
function whyTakenOver(tool, elements) {
  if (
    !(
      "agentInvoked" in SubmitEvent.prototype &&
      typeof ModelContext === "function" &&
      document.modelContext instanceof ModelContext
    )
  ) {
    return "the host has no form tools";
  }
  if (!tool.review && !tool.annotations?.readOnlyHint) return "it submits a write";
  const named = elements[0].getAttribute("toolname") === tool.name && elements[0].hasAttribute("data-webmcp");
  return inexact(tool, elements) ?? (named && !registered.has(tool.name) ? "" : "its form is not declared");
}

/**
 * Registers the differences, and resolves when the browser lists them.
 * @returns {Promise<unknown>}
 */
export function sync() {
  const describing = describeTools();
  if (describing) return describing.then(sync);
  /** @type {Map<string, Tool>} */
  const wanted = new Map();
  const natives = new Set();
  const earlier = new Map(modes);
  modes.clear();
  for (const [name, tool] of leaving ? [] : tools) {
    const elements = elementsOf(tool);
    if (!elements.length && (tool.needsForm || tool.group === "forms")) continue;
    const reason = elements.some((e) => e.matches("form")) ? whyTakenOver(tool, elements) : undefined;
    if (reason === "") natives.add(elements[0]);
    else wanted.set(name, tool);
    const mode = reason === "" ? "native form" : reason ? `taken over: ${reason}` : "imperative";
    modes.set(name, reason && earlier.get(name)?.startsWith("taken") ? `${earlier.get(name)}` : mode);
  }
  for (const form of document.querySelectorAll('form[toolname]:not([toolname=""])')) {
    const name = `${form.getAttribute("toolname")}`;
    // Any change would cancel the call that a form is running.
    if (form.matches(":is(:tool-form-active)")) wanted.delete(name);
    else if (!natives.has(form) && (tools.has(name) || form.hasAttribute("data-webmcp"))) {
      form.setAttribute("toolname", ""); // removing it would raise an issue in Chrome
      released = new Promise((resolve) => setTimeout(resolve)); // which frees the name in a later task
    }
  }
  for (const [name, { signature, controller }] of registered) {
    if (signature !== signatureOf(wanted.get(name))) {
      controller.abort();
      registered.delete(name);
    }
  }
  const added = [...wanted.values()].filter((tool) => !registered.has(tool.name));
  if (added.length) registering = Promise.all([registering, ...added.map(register)]).then(() => {});
  return Promise.all([released, registering]);
}

/** @param {Tool} [tool] */
const signatureOf = (tool) => JSON.stringify([tool?.description, tool?.inputSchema]);

/** @param {object} schema */
const widened = (schema) => (LATIN1.test(JSON.stringify(schema)) ? { ...schema, $comment: "…" } : schema);

/** @param {Tool} tool */
async function register(tool) {
  const { name, title, description, annotations, exposedTo } = tool;
  const inputSchema = widened(tool.inputSchema);
  const controller = new AbortController();
  registered.set(name, { signature: signatureOf(tool), controller });
  const execute = (/** @type {unknown} */ input, /** @type {{signal?: AbortSignal}} */ options) =>
    withCalls((calls) => calls.execute(name, input, options?.signal));
  try {
    await released;
    await document.modelContext?.registerTool(
      { name, title, description, inputSchema, outputSchema: outputSchema(tool.data), annotations, execute },
      { signal: controller.signal, exposedTo },
    );
  } catch (error) {
    if (!controller.signal.aborted) {
      console.warn(`webmcp: ${name} was not registered; check Origin-Agent-Cluster, Permissions-Policy and allow="tools"`, error);
    }
  }
}
