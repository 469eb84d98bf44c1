// Looks up the tools that a manifest has given only by name and id.

import { described, tools } from "./manifest.js";
import { reread } from "./probe.js";
import { request } from "./request.js";
import { objectIn } from "./targets.js";

/** @type {Promise<void> | undefined} */
let lookingUp;

/** Returns nothing if every tool is whole. */
export function describeTools() {
  const ids = [...tools.values()].flatMap((tool) => (tool.path ? [] : `${tool.id}`));
  if (ids.length) lookingUp ??= lookUp(ids.sort());
  return lookingUp;
}

/** @param {string[]} ids */
async function lookUp(ids) {
  const xhr = await request(new URL(`${ids.join("-")}.json`, import.meta.url).href, {}, { text: true });
  Object.assign(described, objectIn(xhr.response));
  let lost = false;
  for (const tool of tools.values()) {
    const id = `${tool.id}`;
    if (tool.path || !ids.includes(id)) continue;
    if (described[id]) Object.assign(tool, described[id]);
    else lost = tools.delete(tool.name);
  }
  // A deploy has changed it. The runtime's own copy of a page has whole descriptors.
  if (lost) await reread();
  lookingUp = undefined;
}
