// Asks the server which tools the page has now.

import { adopt, epoch, here, readManifests, settings, tools } from "./manifest.js";
import { sync } from "./registry.js";
import { replyOf, request } from "./request.js";

/** @import { Page } from "./types.js" */

export const heldNames = () => [...tools.keys()].join() || ",";

/** Asks which tools the page has now. The page's handler does not run, so no flash message is used up. */
export async function probe() {
  const asked = epoch;
  // A page that answered a POST has no address of its own; it is nearly always the one before it, shown again.
  const address = new URL((settings.posted && document.referrer) || location.href);
  const xhr = await request(address.href, { "WebMCP-Probe": heldNames(), "Cache-Control": "no-cache" });
  if (asked === epoch && xhr.status && xhr.status < 500) {
    const update = xhr.responseURL.split("?")[0] === address.origin + address.pathname && replyOf(xhr)?.tools;
    // Anything else is the app's middleware turning the visitor away.
    adopt(update || { gone: [...tools.keys()] });
  }
  await sync();
}

/**
 * @param {string} url
 * @returns {Promise<Page | undefined>}
 */
export async function fetchPage(url) {
  const xhr = await request(url, { "WebMCP-Call": "page", "Cache-Control": "no-cache" });
  if (xhr.status === 200 && xhr.response) return { document: xhr.response, url: xhr.responseURL };
}

/** Takes the tools from a fresh copy of the page. */
export async function reread() {
  const fresh = await fetchPage(here());
  if (fresh && isHere(fresh.url)) readManifests(fresh.document, true);
}

/** @param {string} url */
export const isHere = (url) => new URL(url, location.href).pathname === location.pathname;
