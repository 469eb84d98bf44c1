// Listens to htmx. Versions 1 and 2 use XMLHttpRequest and camel-case events; version 4 uses fetch and colons.

import { expectPage, trust } from "./manifest.js";
import { probe } from "./probe.js";

/**
 * @param {string} names
 * @param {(detail: any, event: Event) => void} listener
 * @param {AbortSignal} [signal]
 */
export function onHtmx(names, listener, signal) {
  for (const name of names.split(" ")) {
    addEventListener(`htmx:${name}`, (event) => listener(/** @type {CustomEvent} */ (event).detail, event), {
      capture: true,
      signal,
    });
  }
}

/**
 * One view of a response, whichever the version.
 * @param {{xhr?: XMLHttpRequest, ctx?: any}} detail
 */
export const responseOf = ({ xhr, ctx }) => ({
  header: (/** @type {string} */ name) => (xhr ? xhr.getResponseHeader(name) : ctx.response.headers.get(name)),
  text: `${xhr ? xhr.response : ctx.text}`,
  url: `${xhr ? xhr.responseURL : ctx.response.raw.url}`,
  status: Number(xhr ? xhr.status : ctx.response.status),
});

export const RESPONSE = "beforeOnLoad after:request";

/** Follows the requests that the person makes, without changing them. */
export function watchHtmx() {
  onHtmx(RESPONSE, (detail) => {
    const { header, text, url } = responseOf(detail);
    if (!url.startsWith(`${location.origin}/`)) return;
    trust(header("Server-Timing"));
    expectPage(url, text);
    const wrote = !/get/i.test(detail.requestConfig?.verb ?? detail.ctx.request.method);
    const staying = !header("HX-Redirect") && !header("HX-Refresh");
    if (staying && !header("WebMCP-Reply") && (wrote || /^\s*<!doctype/i.test(text))) setTimeout(probe);
  });
}
