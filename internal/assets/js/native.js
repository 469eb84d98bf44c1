// Answers the forms that the browser fills by itself.

import { clearForm, justChanged } from "./controls.js";
import { withCalls } from "./later.js";
import { tools } from "./manifest.js";
import { inexact, sync } from "./registry.js";
import { notNow } from "./results.js";
import { elementsOf } from "./targets.js";

/** @type {Map<string, AbortController>} */
const running = new Map();

/** @param {SubmitEvent} event An agent's submit, which the loader has held. */
export async function answerForm(event) {
  const form = /** @type {HTMLFormElement} */ (event.target);
  const tool = tools.get(`${form.getAttribute("toolname")}`);
  const elements = tool?.path ? elementsOf(tool) : [];
  const fields = new FormData(form, event.submitter);
  // A call from before the runtime started may have met a form that is not exact. Under review, the person has seen it.
  const usable = tool && elements.includes(form) && (tool.review || !inexact(tool, elements));
  const controller = new AbortController();
  if (usable) running.set(tool.name, controller);
  if (!tool?.review) clearForm(form);
  const { signal } = controller;
  const result = usable
    ? await withCalls((calls) => calls.submit({ tool, fields, element: form, native: true, signal }))
    : notNow();
  if (tool?.review) clearForm(form, result.status === "ok");
  setTimeout(sync);
  return result;
}

export function watchNativeForms() {
  // The browser leaves an agent's values in the form, where the next call would pick them up.
  for (const type of ["toolactivated", "toolcancel"]) {
    document.modelContext?.addEventListener?.(type, (event) => {
      const name = /** @type {Event & {toolName: string}} */ (event).toolName;
      const form = [...document.forms].find((f) => f.getAttribute("toolname") === name && f.hasAttribute("data-webmcp"));
      if (type === "toolcancel") running.get(name)?.abort();
      if (!form) return;
      for (const control of justChanged) if (control.form === form) justChanged.delete(control);
      if (!form.matches(":tool-form-active")) clearForm(form);
    });
  }
}
