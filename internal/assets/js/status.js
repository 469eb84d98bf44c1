// Tells the person what the agent just did, in a polite live region.

import { CARRIED } from "./later.js";
import { linesOf } from "./regions.js";

/** @import { Tool } from "./types.js" */
/** @typedef {Pick<Tool, "name" | "title">} Named */

/** @type {HTMLElement} */
let box;
let hiding = 0;

/**
 * @param {Named} tool
 * @param {string} what
 * @param {string[]} [messages] The app's own, which stay until they are dismissed.
 */
export function announce(tool, what, messages = []) {
  const text = [`Agent: ${tool.title ?? tool.name.replace(/[_.-]/g, " ")}, ${what}`, ...new Set(messages)].slice(0, 9).join("\n");
  const show = (/** @type {string} */ content) => {
    box.textContent = content;
    // Styles go through the CSSOM, which a strict policy allows.
    box.style.cssText = content
      ? "position:fixed;z-index:2147483646;bottom:16px;left:16px;max-width:min(32em,80vw);padding:10px 14px;border-radius:8px;background:#222;color:#fff;font:14px/1.4 system-ui;white-space:pre-line;overflow-wrap:anywhere"
      : "position:fixed";
    box.style.pointerEvents = messages.length ? "" : "none";
  };
  clearTimeout(hiding);
  if (!messages.length) hiding = setTimeout(show, 8000, "");
  if (box?.isConnected) show(text);
  else {
    box = document.createElement("div");
    box.role = "status";
    box.ariaLive = "polite";
    box.setAttribute("data-webmcp-ui", "");
    box.onclick = () => `${getSelection()}` || show("");
    // Beside the body, which htmx may replace. A screen reader notices only text that comes after the region.
    document.documentElement.append(box);
    setTimeout(() => box.textContent || show(text), 50);
  }
}

/**
 * Keeps an announcement for the next page, with the text that a fetched copy of it had.
 * @param {Named} tool
 * @param {string} what
 * @param {string[]} lines
 */
export function carry({ name, title }, what, lines) {
  try {
    sessionStorage.setItem(CARRIED, JSON.stringify([{ name, title }, what, lines.slice(0, 5000)]));
  } catch {
    // Storage is switched off or full.
  }
}

export function announceCarried() {
  try {
    const [tool, what, lines] = JSON.parse(sessionStorage.getItem(CARRIED) ?? "");
    sessionStorage.removeItem(CARRIED);
    const shown = new Set(linesOf(document));
    const missing = lines.filter((/** @type {string} */ line) => !shown.has(line));
    announce(tool, what, missing);
  } catch {
    // Nothing was carried.
  }
}
