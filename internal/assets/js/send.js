// Sends a call as the tool's own form would be sent.

import { controlsIn, setDraftAside } from "./controls.js";
import { here, settings } from "./manifest.js";
import { replyOf, request } from "./request.js";
import { failure } from "./results.js";
import { fillPath, inherited, objectIn, paramsIn, targetOf } from "./targets.js";

/** @import { Answer, Claims, Job, Reply, Tool } from "./types.js" */

export const randomID = () => crypto.getRandomValues(new BigUint64Array(2)).join("");

const client = randomID();

/**
 * @param {Tool} tool
 * @param {Claims} claims
 */
export const callHeaders = (tool, claims) => ({
  "WebMCP-Tool": tool.name,
  "WebMCP-Call": `${new URLSearchParams({ client, page: here(), ...claims })}`,
});

/**
 * The reply to a request that something in front of the library answered, or nothing did.
 * @param {Tool} tool
 * @param {number} status
 * @returns {Reply}
 */
export function unanswered(tool, status) {
  /** @type {Record<number, string>} */
  const codes = {
    400: "forbidden",
    401: "unauthenticated",
    403: "forbidden",
    404: "not_found",
    413: "too_large",
    429: "rate_limited",
  };
  if (codes[status] || tool.annotations?.readOnlyHint) {
    return { result: failure(codes[status] ?? "unavailable", `The site did not take the call (status ${status}).`) };
  }
  return {
    result: { status: "unconfirmed", message: "The request was sent, but no result came back. Check before repeating it." },
  };
}

/**
 * @param {Tool} tool
 * @param {XMLHttpRequest} xhr
 * @returns {Answer}
 */
export function answerOf(tool, xhr) {
  const reply = replyOf(xhr) ?? unanswered(tool, xhr.status);
  return { reply, page: reply.status ? { document: xhr.response, url: xhr.responseURL } : undefined };
}

/**
 * The agent's input, and what the server must know of the form to write it as the page would.
 * @param {Job} job
 * @returns {Record<string, string>}
 */
export function besideFields({ tool, input, element, record }) {
  if (!input) return {};
  const form = tool.exposed && element?.closest("form");
  const controls = (form ? controlsIn(form) : []).flatMap((control) => {
    const { name, type, value } = control;
    if (control instanceof HTMLSelectElement) {
      // The options of a select with a search box come from elsewhere.
      const options = [...control.options].filter((option) => !option.disabled);
      return options.length > 1 ? options.map((option) => [name, "option", option.value]) : [];
    }
    const besideBox =
      type === "hidden" && controlsIn(/** @type {Element} */ (form)).some((c) => c.name === name && c.type === "checkbox");
    return besideBox || /^(checkbox|radio|time|datetime-local)$/.test(type) ? [[name, type, value]] : [];
  });
  return {
    _webmcp: JSON.stringify(input),
    ...(form && { _webmcp_controls: JSON.stringify(controls) }),
    ...(record && { _webmcp_record: record }),
  };
}

/** @param {Element} form */
export const submitterOf = (form) =>
  /** @type {HTMLButtonElement | null} */ (form.querySelector("button:not([type=button],[type=reset]),[type=submit]"));

/**
 * What the form would send if nobody had touched it.
 * @param {HTMLFormElement} form
 */
function ownFields(form) {
  const restore = setDraftAside(form);
  const submitter = submitterOf(form);
  const fields = new FormData(form, submitter?.form === form ? submitter : null);
  restore();
  for (const [name, value] of [...fields]) if (value instanceof File) fields.set(name, "");
  return fields;
}

/** The page's CSRF token, and the names under which the app is likely to look for it. */
function csrf() {
  const meta = /** @type {HTMLMetaElement | null} */ (
    document.querySelector("meta[name$=csrf i],meta[name*=srf i][name$=token i]") ?? document.querySelector("meta[name$=token i]")
  );
  const input = /** @type {HTMLInputElement | null} */ (
    document.querySelector("[type=hidden]:is([name*=srf i],[name=authenticity_token],[name=_token])")
  );
  return {
    token: settings.csrf ?? input?.value ?? meta?.content,
    field: settings.csrfField ?? input?.name ?? "_csrf",
    header: settings.csrfHeader ?? "X-CSRF-Token",
  };
}

/**
 * Sends a call as its element would, but for the marker and the agent's input.
 * @param {Job} job
 * @param {Claims} claims
 */
export async function send(job, claims) {
  const { tool, input, element, signal } = job;
  const target = element && (tool.exposed || !input) ? targetOf(element) : undefined;
  const routed = target && target.routed === tool.method && paramsIn(tool.path, target.url);
  const method = routed ? target.method : tool.method;
  const url = new URL((routed && target.url) || fillPath(tool.path, input ?? {}), location.origin);
  const form = element?.closest("form");
  const fields = job.fields ?? (form && !tool.json && (tool.exposed || method !== "GET") ? ownFields(form) : new FormData());
  const values = { ...(element && objectIn(inherited(element, "vals")[0])), ...besideFields(job) };
  for (const [name, value] of Object.entries(values)) fields.set(name, value);

  /** @type {Record<string, string>} */
  const headers = Object.assign(
    {},
    ...[...inherited(element ?? null, "headers"), ...inherited(document.body, "headers")].reverse().map(objectIn),
  );
  if (target?.byHtmx) Object.assign(headers, { "HX-Request": "true", "HX-Current-URL": location.href });
  const inURL = method === "GET" || (method === "DELETE" && !tool.json);
  const { token, field, header } = csrf();
  if (token && method !== "GET") {
    if (!new Headers(headers).has(header)) headers[header] = token;
    if (!inURL && !tool.json && !(form && tool.exposed) && !fields.has(field)) fields.set(field, token);
  }
  // A browser sends a form's line breaks as CRLF.
  const encoded = new URLSearchParams(
    [...fields].map(([name, value]) => [name, `${/** @type {File} */ (value).name ?? value}`.replace(/\r?\n/g, "\r\n")]),
  );
  /** @type {XMLHttpRequestBodyInit | undefined} */
  let body;
  if (inURL) url.search = [method === "GET" && !target?.byHtmx ? "" : url.search.slice(1), encoded].filter(Boolean).join("&");
  else if (/multipart/i.test(`${form?.getAttribute("enctype")}${form && inherited(form, "encoding")}`)) body = fields;
  else {
    // A Blob, or the browser would add a charset that the app's own page never sends.
    const type = tool.json ? "application/json" : "application/x-www-form-urlencoded";
    body = new Blob([tool.json ? JSON.stringify(Object.fromEntries(fields)) : `${encoded}`], { type });
  }
  return answerOf(tool, await request(url.href, { ...headers, ...callHeaders(tool, claims) }, { method, body, signal }));
}
