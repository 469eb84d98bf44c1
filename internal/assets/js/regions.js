// Replaces marked regions in place, and reads a page's text.

import { isDirty } from "./controls.js";

/** @import { Job } from "./types.js" */

export const REGION = "[data-webmcp-region][id]";

/** @param {Element} region What the runtime and the rewriter add is no change. */
const markupOf = (region) => region.innerHTML.replace(/ (data-webmcp|toolname)="[^"]*"/g, "");

/**
 * Reports whether every region is now current.
 * @param {Document} fresh
 * @param {Job} job
 * @param {boolean} [inCommon] The fresh page may be another, which shares only some regions.
 */
export function swapRegions(fresh, job, inCommon) {
  for (const loader of fresh.querySelectorAll("script[src*='/_webmcp/']")) loader.remove();
  let current = true;
  const focused = document.activeElement?.getAttribute("id");
  for (const region of document.querySelectorAll(REGION)) {
    const source = fresh.getElementById(region.id);
    if (!region.isConnected || (source ? markupOf(source) === markupOf(region) : inCommon)) continue;
    const swap = () => {
      region.replaceChildren(...document.importNode(/** @type {Element} */ (source), true).childNodes);
      window.htmx?.process(region);
    };
    if (source && job.native && region.contains(job.element ?? null)) setTimeout(swap);
    else if (source && !isDirty(region) && !region.querySelector(":is([data-webmcp-review],:tool-form-active)")) swap();
    else current = false;
  }
  if (focused && document.activeElement === document.body) document.getElementById(focused)?.focus();
  return current;
}

/**
 * The text of a page, a line for each block, with the values that it shows for copying.
 * @param {Document} page
 * @param {boolean} [outsideRegions]
 */
export function linesOf(page, outsideRegions) {
  const skipped = `script,style,noscript,template,select,textarea:not([readonly]),[data-webmcp-ui]${outsideRegions ? `,${REGION}` : ""}`;
  /** @type {(node: Node) => string} */
  const read = (node) => {
    if (!(node instanceof Element)) return node instanceof Text ? node.data.replace(/\s+/g, " ") : "";
    if (node.matches(skipped)) return "";
    const text = node.matches("input[readonly]") ? `${node.getAttribute("value")}` : [...node.childNodes].map(read).join("");
    return node.matches("a,b,i,em,strong,span,code,small,td,th") ? text : `\n${text}\n`;
  };
  return read(page.body)
    .split("\n")
    .map((line) => line.replace(/ +/g, " ").trim())
    .filter(Boolean);
}
