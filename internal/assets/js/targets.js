// Finds the forms and buttons that send to a tool's route.

import { controlsIn } from "./controls.js";

/** @import { Input, Tool } from "./types.js" */

const VERBS = ["get", "post", "put", "patch", "delete"];
const SENDERS = `form${[...VERBS.slice(1), "action"].map((verb) => `,[hx-${verb}],[data-hx-${verb}]`).join("")}`;

// A control named "action" or "id" hides the form's property, so attributes are read throughout.

/**
 * @param {Element} element
 * @param {string} name
 */
export const hx = (element, name) =>
  element.getAttribute(`hx-${name}`) ?? element.getAttribute(`data-hx-${name}`) ?? element.getAttribute(`hx-${name}:inherited`);

/**
 * An htmx attribute of the element and of its ancestors, nearest first.
 * @param {Element | null} element
 * @param {string} name
 * @returns {string[]}
 */
export const inherited = (element, name) =>
  element ? [hx(element, name) ?? [], inherited(element.parentElement, name)].flat() : [];

/**
 * @param {string | null | undefined} text
 * @returns {Record<string, string>}
 */
export function objectIn(text) {
  try {
    return JSON.parse(text ?? "{}");
  } catch {
    return {}; // an expression, which only htmx evaluates
  }
}

/** @param {Element} element */
export function targetOf(element) {
  const verb = VERBS.find((v) => hx(element, v) !== null);
  const written = hx(element, verb ?? "action");
  const method = (verb ?? hx(element, "method") ?? element.getAttribute("method") ?? "get").toUpperCase();
  const override = /** @type {HTMLInputElement | null} */ (element.querySelector("[name=_method]"))?.value.toUpperCase();
  const boost = inherited(element, "boost")[0];
  return {
    method,
    routed: (method === "POST" && override) || method,
    url: URL.parse((written ?? element.getAttribute("action")) || element.ownerDocument.URL, element.baseURI),
    byHtmx: written !== null || (!!boost && boost !== "false"),
  };
}

/**
 * The values that a URL gives a path's fields, or nothing if it is another route's.
 * @param {string} path
 * @param {URL | null} url
 */
export function paramsIn(path, url) {
  /** @type {string[]} */
  const names = [];
  const pattern = path.replace(/\/$/, "").replace(/\{([^}]*?)(\*?)\}|[^\w/]/g, (literal, name, any) => {
    if (name === undefined) return `\\${literal}`;
    names.push(name || any);
    return any ? "(.*)" : "([^/]+)";
  });
  const match = url?.origin === location.origin && url.pathname.match(`^${pattern}/?$`);
  try {
    if (match) return Object.fromEntries(names.map((name, i) => [name, decodeURIComponent(match[i + 1])]));
  } catch {
    // A malformed escape leads to no route.
  }
}

/**
 * @param {Tool} tool
 * @param {Document} [root]
 */
export const elementsOf = (tool, root = document) =>
  [...root.querySelectorAll(tool.form ?? SENDERS)].filter((element) => {
    const target = targetOf(element);
    return tool.form || (target.routed === tool.method && paramsIn(tool.path, target.url));
  });

/**
 * What an element sends whoever uses it, by the names of the request.
 * @param {Element} element
 * @returns {Record<string, string>}
 */
function constantsOf(element) {
  const controls = element.matches("form") ? controlsIn(element) : [];
  const hidden = controls.filter((c) => controls.every((other) => other.name !== c.name || other.type === "hidden"));
  return {
    ...Object.fromEntries(targetOf(element).url?.searchParams ?? []),
    ...Object.fromEntries(hidden.filter((c) => !/csrf|xsrf|token/i.test(c.name)).map((c) => [c.name, c.value])),
    ...objectIn(hx(element, "vals")),
  };
}

/**
 * The elements of the record that the input names. Of one row's there is one; more mean that it names none.
 * @param {Tool} tool
 * @param {Input} input
 * @param {Element[]} all
 */
export function rowsFor(tool, input, all) {
  const rows = new Map();
  /** @type {Element[]} */
  const forms = all.filter((element) => element.matches("form"));
  for (const element of [...all.filter((e) => !forms.includes(e)), ...forms]) {
    const params = paramsIn(tool.path, targetOf(element).url) ?? {};
    const constants = constantsOf(element);
    const agrees = Object.entries(input).every(([name, value]) => {
      const own = params[name] ?? constants[tool.wire?.[name] ?? name];
      return own === undefined || own === "" || `${own}` === `${value}`;
    });
    // A form beats a button, and of twins the last is the one nested inside the other.
    if (agrees) rows.set(JSON.stringify(Object.keys(params).length ? params : constants), element);
  }
  return /** @type {Element[]} */ ([...rows.values()]);
}

/**
 * @param {string} path
 * @param {Input} input
 */
export const fillPath = (path, input) =>
  path.replace(/\{([^}]*?)(\*?)\}/g, (_, name, any) => {
    const text = encodeURIComponent(`${input[name || any]}`.toWellFormed());
    return any ? text.replaceAll("%2F", "/") : text;
  });
