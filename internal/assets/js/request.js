// Sends requests, to this origin only.

import { trust } from "./manifest.js";

/** @import { Reply } from "./types.js" */

/**
 * XMLHttpRequest, because it alone parses HTML without a Trusted Types policy.
 * @param {string} url
 * @param {Record<string, string>} headers
 * @param {{method?: string, body?: XMLHttpRequestBodyInit, signal?: AbortSignal, text?: boolean}} [options]
 * @returns {Promise<XMLHttpRequest>} Its status is 0 if no answer came.
 */
export function request(url, headers, { method = "GET", body, signal, text } = {}) {
  return new Promise((resolve) => {
    const xhr = new XMLHttpRequest();
    const { pathname, search } = new URL(url, location.origin);
    xhr.open(method, location.origin + pathname + search);
    xhr.responseType = text ? "text" : "document";
    for (const [name, value] of Object.entries({ Accept: text ? "application/json" : "text/html", ...headers })) {
      xhr.setRequestHeader(name, value);
    }
    xhr.onloadend = () => {
      if (xhr.responseURL.startsWith(`${location.origin}/`)) trust(xhr.getResponseHeader("Server-Timing"));
      resolve(xhr);
    };
    signal?.addEventListener("abort", () => xhr.abort());
    xhr.send(body);
  });
}

/**
 * @param {XMLHttpRequest} xhr
 * @returns {Reply | undefined}
 */
export const replyOf = (xhr) =>
  xhr.getResponseHeader("WebMCP-Reply") ? JSON.parse(xhr.response.firstChild.data.slice(7)) : undefined;
