// The tools that the server has announced for this page.

/** @import { Manifest, Tool } from "./types.js" */

/** @type {Map<string, Tool>} */
export const tools = new Map();

/** @type {Manifest} The latest page's manifest, for what it holds besides tools. */
export const settings = {};

/** Counts the manifests adopted, so that an answer about an earlier page can be told. */
export let epoch = 0;

// Markup cannot set a header, so a manifest that repeats its response's key is the server's own.
const keys = new Set();
const alreadyRead = new WeakSet();

/** @type {Map<string, Manifest>} Page manifests by address, for when htmx goes back to one. */
const visited = new Map();

/** @type {Record<string, Tool | undefined>} The descriptors that have been looked up, by id. */
export const described = {};

export const here = () => location.pathname + location.search;

/** @param {string | null} header A response's Server-Timing. */
export function trust(header) {
  keys.add(header?.match(/webmcp;desc=(\w+)/)?.[1] ?? 0);
}

/** @param {PerformanceEntry[]} entries */
export function trustTimings(entries) {
  for (const entry of /** @type {PerformanceResourceTiming[]} */ (entries)) {
    if (/^(nav|fetch|xml)/.test(entry?.initiatorType) && entry.name.startsWith(`${location.origin}/`)) {
      for (const metric of entry.serverTiming ?? []) if (metric.name === "webmcp") keys.add(metric.description);
    }
  }
}

/**
 * @param {string | null | undefined} text
 * @returns {Manifest | undefined}
 */
function authentic(text) {
  try {
    const manifest = JSON.parse(text ?? "");
    if (keys.has(manifest.key || 1)) return manifest;
  } catch {
    // Injected markup, or a script element that is still being parsed.
  }
}

/**
 * Adopts the manifests in a document that have not been read yet.
 * @param {Document} root
 * @param {boolean} [whole] The document is a fresh copy of this page, so what it lacks is gone.
 */
export function readManifests(root, whole) {
  let found = false;
  if (whole) adopt({ page: [] }, true);
  for (const element of root.querySelectorAll("[data-webmcp]")) {
    const manifest = !alreadyRead.has(element) && authentic(element.getAttribute("data-webmcp") || element.textContent);
    if (!manifest) continue;
    alreadyRead.add(element);
    found = true;
    if (manifest.page) {
      visited.set(here(), manifest);
      element.remove(); // or htmx's history would bring it back
    }
    adopt(manifest, !!manifest.page);
  }
  return found;
}

/**
 * Keeps the manifest of a page that htmx is about to show, perhaps only in part.
 * @param {string} url
 * @param {string} html
 */
export function expectPage(url, html) {
  const manifest = authentic(html.match(/ data-webmcp>(.*?)<\/script>/)?.[1]);
  if (manifest) visited.set(url.slice(location.origin.length), manifest);
}

/**
 * Switches to the tools of another address, and reports whether they are known.
 * @param {string} address
 */
export function movedTo(address) {
  const manifest = visited.get(address);
  const samePage = [...visited].some(([url, m]) => m.key === settings.key && url.split("?")[0] === location.pathname);
  if (manifest || !samePage) adopt(manifest ?? { page: [] }, true);
  return !!manifest;
}

/**
 * @param {Manifest} manifest
 * @param {boolean} [isPage] It replaces the page's tools. Those that fragments brought last as long as their forms.
 */
export function adopt(manifest, isPage) {
  for (const [name, tool] of tools) {
    const replaced = isPage ? tool.group !== "forms" || tool.key === settings.key : manifest.page && tool.group === "page";
    if (replaced || manifest.gone?.includes(name)) tools.delete(name);
  }
  if (isPage) {
    epoch++;
    Object.assign(settings, { key: "", hidden: [], posted: false }, manifest);
  } else if (!settings.key && manifest.key) {
    Object.assign(settings, manifest); // a page whose only tools are its forms
  }
  settings.csrf = manifest.csrf ?? settings.csrf;
  for (const group of /** @type {const} */ (["page", "offered", "forms"])) {
    for (const tool of manifest[group] ?? []) {
      const kept = tools.get(tool.name)?.group;
      const outranked =
        group === "page"
          ? kept === "offered" || settings.hidden?.includes(tool.name)
          : group === "forms" && kept && kept !== group;
      if (!outranked) tools.set(tool.name, { ...tool, ...described[tool.id ?? ""], group, key: manifest.key });
    }
  }
}
