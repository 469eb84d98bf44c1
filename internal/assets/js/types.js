// The shapes that the server sends; internal/wire is the other side. No browser loads this file.

/**
 * @typedef {object} Schema
 * @property {string | string[]} [type]
 * @property {string} [description]
 * @property {number} [minimum]
 * @property {number} [maximum]
 * @property {unknown[]} [enum]
 * @property {unknown} [default]
 * @property {Record<string, Schema>} [properties]
 * @property {string[]} [required]
 */

/**
 * A manifest may give just the name and an id. Such a tool has no path until sync has looked the rest up.
 * @typedef {object} Tool
 * @property {string} name
 * @property {string} [id]
 * @property {string} [title]
 * @property {string} description
 * @property {Schema} inputSchema
 * @property {Schema} [data] The schema of a result's data.
 * @property {{readOnlyHint?: boolean, consequentialHint?: boolean}} [annotations]
 * @property {string[]} [exposedTo]
 * @property {string} method
 * @property {string} path
 * @property {string} [from]
 * @property {string} [form]
 * @property {Record<string, string>} [wire]
 * @property {Input} [fixed]
 * @property {boolean} [review]
 * @property {boolean} [exposed]
 * @property {boolean} [json]
 * @property {boolean} [needsForm]
 * @property {"page" | "offered" | "forms"} [group] The manifest member that listed it.
 * @property {string} [key] The key of the response that brought it.
 */

/**
 * @typedef {object} Manifest
 * @property {string} [key]
 * @property {Tool[]} [page]
 * @property {Tool[]} [offered]
 * @property {Tool[]} [forms]
 * @property {string[]} [hidden]
 * @property {string[]} [gone]
 * @property {boolean} [posted]
 * @property {string} [csrf]
 * @property {string} [csrfHeader]
 * @property {string} [csrfField]
 * @property {string} [polyfill]
 * @property {Inspection} [inspector]
 */

/**
 * @typedef {object} Inspection
 * @property {Record<string, string>} withheld
 * @property {{tool: string, problem: string, fix: string}[] | null} lint
 * @property {{name: string, steps: Step[]}[] | null} scenarios
 */

/**
 * @typedef {object} Result
 * @property {"ok" | "error" | "unconfirmed"} status
 * @property {string} [code]
 * @property {string} [message]
 * @property {{path: string, message: string}[]} [fields]
 * @property {string} [page]
 * @property {boolean} [stale]
 */

/**
 * @typedef {object} Reply
 * @property {Result} result
 * @property {number} [status]
 * @property {string} [goto]
 * @property {boolean} [follow]
 * @property {boolean} [landed]
 * @property {string} [notice]
 * @property {Confirm} [confirm]
 * @property {Manifest} [tools]
 */

/** @typedef {{token: string, summary: string, prompt?: string}} Confirm */
/** @typedef {Record<string, unknown>} Input */
/** @typedef {{tool: string, input: Input | null}} Step */
/** @typedef {Record<string, string>} Claims What the WebMCP-Call header says. */
/** @typedef {HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement} Control */

/**
 * A call on its way. It has the agent's input, or the fields of a form that was filled in the page.
 * @typedef {object} Job
 * @property {Tool} tool
 * @property {Input} [input]
 * @property {FormData} [fields]
 * @property {Element} [element] The form or button that a person would use.
 * @property {string} [record]
 * @property {string[]} [seen] The text of a page that was fetched for it.
 * @property {boolean} [native] The browser cancels the call if its form changes before the answer.
 * @property {AbortSignal} [signal]
 */

/**
 * @typedef {object} Answer
 * @property {Reply} reply
 * @property {Page} [page] The app's HTML, if any came with the reply.
 * @property {boolean} [swapped] htmx has shown the app's response.
 */

/** @typedef {{document: Document, url: string}} Page */
/** @typedef {{name: string, input: unknown, result: Result, ms: number}} Logged */

export {};
