// Reads and fills form controls, and keeps the person's typing apart from the page's own values.

/** @import { Control, Input, Tool } from "./types.js" */
/** @typedef {string | boolean | boolean[]} State */

/** @type {WeakSet<Control>} */
const typed = new WeakSet();

/** @type {WeakMap<Control, State>} What a control held before it was typed in, where that is known. */
const before = new WeakMap();

/** @type {Set<Control>} Changed in this task: by the person, unless the browser says it filled them for an agent. */
export const justChanged = new Set();

/** @param {Element} root */
export const controlsIn = (root) =>
  /** @type {Control[]} */ ([...(root instanceof HTMLFormElement ? root.elements : root.querySelectorAll("*"))]).filter(
    (control) => control.matches("input,select,textarea") && !/^(submit|button|reset|image)$/.test(control.type),
  );

/** @param {Control} control */
const isBox = (control) => control.type === "checkbox" || control.type === "radio";

/**
 * @param {Control} control
 * @param {boolean} [initial] As the markup has it.
 * @returns {State}
 */
function stateOf(control, initial) {
  if (control instanceof HTMLSelectElement) {
    const states = [...control.options].map((option) => (initial ? option.defaultSelected : option.selected));
    if (initial && !control.multiple && states.length && !states.includes(true)) states[0] = true;
    return states;
  }
  const input = /** @type {HTMLInputElement} */ (control);
  if (isBox(input)) return initial ? input.defaultChecked : input.checked;
  return initial ? input.defaultValue : input.value;
}

/**
 * @param {Control} control
 * @param {State} state
 */
function setState(control, state) {
  if (Array.isArray(state)) {
    state.forEach((selected, i) => {
      const option = /** @type {HTMLSelectElement} */ (control).options?.[i];
      if (option) option.selected = selected;
    });
  } else if (typeof state === "boolean") /** @type {HTMLInputElement} */ (control).checked = state;
  else if (control.type !== "file" && control.value !== state) control.value = state;
}

/** @param {Control} control */
const untouched = (control) => before.get(control) ?? stateOf(control, typed.has(control));

/** @param {Element} root */
export const isDirty = (root) => controlsIn(root).some((c) => typed.has(c) && `${stateOf(c)}` !== `${untouched(c)}`);

/** @param {Element} form */
export const heldValues = (form) =>
  controlsIn(form).flatMap((control) => {
    const state = stateOf(control, true);
    const options = /** @type {HTMLSelectElement} */ (control).options;
    const value = Array.isArray(state) ? options[state.indexOf(true)]?.value : state === true ? control.value : state;
    return value && control.type !== "hidden" ? [[control.name, value]] : [];
  });

/** @param {Control} control A radio button changes its whole group. */
const withGroup = (control) =>
  control.type === "radio" && control.form ? controlsIn(control.form).filter((c) => c.name === control.name) : [control];

/** @param {Event} event */
export function noteInput(event) {
  const control = /** @type {Control} */ (event.target);
  if (event instanceof InputEvent) typed.add(control);
  else if (control.type && !(event.eventPhase === 0 && control.form?.matches(":is(:tool-form-active)"))) {
    for (const member of withGroup(control)) justChanged.add(member);
  }
}

/** @param {() => void} changed */
export function watchTyping(changed) {
  const settle = () => {
    for (const control of justChanged) typed.add(control);
    justChanged.clear();
    changed();
  };
  setTimeout(settle);
  addEventListener(
    "input",
    (event) => {
      noteInput(event);
      setTimeout(settle);
    },
    true,
  );
  // A script may have put the record's values in, and then the markup's are not the page's own.
  addEventListener(
    "focusin",
    (event) => {
      const control = /** @type {Control} */ (event.target);
      if (
        control.form &&
        !control.form.matches(":is(:tool-form-active,[data-webmcp-review])") &&
        control.matches("input,select,textarea")
      ) {
        for (const member of withGroup(control)) if (!typed.has(member)) before.set(member, stateOf(member));
      }
    },
    true,
  );
  addEventListener(
    "focusout",
    (event) => {
      const control = /** @type {Control} */ (event.target);
      if (control.form && !typed.has(control) && !justChanged.has(control)) before.delete(control);
    },
    true,
  );
}

/**
 * Shows a form's own values, without the person's draft, and returns the way back.
 * @param {HTMLFormElement} form
 */
export function setDraftAside(form) {
  const saved = controlsIn(form).map((c) => /** @type {const} */ ([c, stateOf(c), untouched(c), typed.has(c), before.get(c)]));
  for (const [control, , own] of saved) setState(control, own);
  return () => {
    for (const [control, state, , wasTyped, earlier] of saved) {
      setState(control, state);
      if (wasTyped) typed.add(control);
      else typed.delete(control);
      if (earlier === undefined) before.delete(control);
    }
  };
}

/**
 * Lets a form that replaced another keep the draft. After a failure it keeps the
 * earlier values too, since it shows those that were refused.
 * @param {HTMLFormElement} old
 */
export function carrierOf(old) {
  const saved = controlsIn(old).map((c) => /** @type {const} */ ([c, stateOf(c), untouched(c)]));
  return (/** @type {Element} */ fresh, /** @type {boolean} */ failed) => {
    for (const control of controlsIn(fresh)) {
      const [twin, state, own] = saved.find(([c]) => c.name === control.name && (!isBox(c) || c.value === control.value)) ?? [];
      if (!twin || state === undefined || own === undefined || control.type === "hidden") continue;
      if (failed) before.set(control, own);
      if (typed.has(twin) && `${state}` !== `${own}`) {
        setState(control, state);
        typed.add(control);
      }
    }
  };
}

/**
 * Takes an agent's values out of a form that the browser filled.
 * @param {HTMLFormElement} form
 * @param {boolean} [typedToo] The person's changes were sent, so they go as well.
 */
export function clearForm(form, typedToo) {
  for (const control of controlsIn(form)) {
    justChanged.delete(control);
    if (typedToo) typed.delete(control);
    if (!typed.has(control) && control.type !== "hidden") {
      before.delete(control);
      setState(control, stateOf(control, true));
    }
  }
}

/**
 * @param {HTMLFormElement} form
 * @param {Tool} tool
 * @param {Input} input
 * @returns {string | undefined} The first field that the form cannot hold as it is.
 */
export function fillForm(form, tool, input) {
  for (const [name, value] of Object.entries(input)) {
    const texts = [value ?? []].flat().map(String);
    const controls = controlsIn(form).filter((c) => c.name === (tool.wire?.[name] ?? name) && c.type !== "hidden");
    const held = controls.flatMap((control, i) => {
      if (control instanceof HTMLSelectElement) {
        setState(
          control,
          [...control.options].map((option) => texts.includes(option.value)),
        );
        return [...control.selectedOptions].map((option) => option.value);
      }
      if (isBox(control)) {
        const isFlag = control.type === "checkbox" && typeof value === "boolean";
        setState(control, isFlag ? value : texts.includes(control.value));
        return isFlag ? texts : control.value;
      }
      // These controls have no zone, and the server reads them as UTC.
      const text = /time/.test(control.type) ? texts[i]?.replace(/(:00)?Z$/, "") : texts[i];
      setState(control, text ?? "");
      return control.value === text ? texts[i] : [];
    });
    if (controls.length && texts.some((text) => text && !held.includes(text))) return name;
  }
}
