// Brings the page and its tools up to date after a call.

import { isDirty } from "./controls.js";
import { adopt, here, readManifests, settings } from "./manifest.js";
import { fetchPage, isHere, probe } from "./probe.js";
import { linesOf, REGION, swapRegions } from "./regions.js";
import { setLeaving, sync } from "./registry.js";
import { announce, carry } from "./status.js";

/** @import { Answer, Job, Page } from "./types.js" */

/** @type {string | undefined} */
let destination;

/** Leaves one task after the last result, which by then has reached the agent. */
export function leaveIfDue() {
  const to = destination;
  destination = undefined;
  if (to === undefined) return;
  setTimeout(async () => {
    await sync();
    if (to.split("#")[0] === here()) location.reload();
    else location.assign(location.origin + to);
    // A download, or a person who chose to stay.
    setTimeout(() => setLeaving(false), 10_000);
  });
}

/**
 * @param {Job} job
 * @param {Answer} answer
 */
export async function updatePage(job, answer) {
  const { tool } = job;
  const { reply, page, swapped } = answer;
  const { result } = reply;
  const failed = result.status === "error";
  const said = failed ? `failed: ${result.message}` : result.status === "ok" ? "done" : "sent, outcome unknown";
  const notices = reply.notice && !swapped ? [reply.notice] : [];

  // A failure's flash message would otherwise wait in the session, and be read as the next call's.
  if (failed && reply.goto && !reply.landed && result.code !== "unauthenticated") await fetchPage(reply.goto);
  if (swapped && reply.tools) adopt(reply.tools);
  else if (/^una/.test(`${result.code}`) || (swapped && !tool.annotations?.readOnlyHint)) await probe();
  if (failed || swapped || tool.annotations?.readOnlyHint) {
    if (!failed && !swapped && page && !tool.exposed && job.element) showRead(job, page);
    if (swapped && !failed && !tool.annotations?.readOnlyHint) result.page = here();
    announce(tool, said, failed && notices[0] === result.message ? [] : notices);
    return sync();
  }

  const landed = reply.landed ? page : undefined;
  let to = reply.goto ?? landed?.url.slice(location.origin.length) ?? here();
  // Fetching a page uses up its flash message, so whatever text is not shown in the end is told.
  const seen = [...(page ? linesOf(page.document) : []), ...(job.seen ?? [])];
  let current = false;
  let fresh;
  if (!settings.posted && isHere(to) && document.querySelector(REGION)) fresh = landed ?? (await fetchPage(to));
  if (fresh && isHere(fresh.url)) {
    if (fresh !== page) seen.push(...linesOf(fresh.document));
    if (to.split("#")[0] !== here()) history.replaceState(history.state, "", to);
    readManifests(fresh.document, true);
    current = swapRegions(fresh.document, job) && `${linesOf(fresh.document, true)}` === `${linesOf(document, true)}`;
  } else if (fresh) {
    seen.push(...linesOf(fresh.document));
    to = fresh.url.slice(location.origin.length);
  }

  const ownForm = job.native && job.element;
  const inReview = [...document.querySelectorAll(":is([data-webmcp-review],:tool-form-active)")].some((form) => form !== ownForm);
  const typing = [...document.querySelectorAll("form,body")].some(
    (root) => root !== ownForm && (root.matches("form") || !ownForm) && isDirty(root),
  );
  if (current || settings.posted || inReview || typing) {
    result.page = here();
    if (!current) {
      result.stale = true;
      result.message = `${result.message ?? ""} The page was not reloaded, to keep what it holds, and may be out of date.`.trim();
      if (!fresh) await probe();
    }
    const shown = new Set(linesOf(document));
    const unseen = notices.length && !current ? notices : seen.filter((line) => !shown.has(line));
    announce(tool, current ? said : `${said}. This page is out of date; reload it when you are ready`, unseen);
    return sync();
  }
  result.page = destination = to;
  carry(tool, said, [...notices, ...seen]);
  return setLeaving(true);
}

/**
 * Lets a page follow a read that its own form could have made.
 * @param {Job} job
 * @param {Page} page
 */
function showRead(job, page) {
  if (!swapRegions(page.document, job, true) || !isHere(page.url) || !document.querySelector(REGION)) return;
  const fields = Object.entries(job.input ?? {}).flatMap(([name, value]) =>
    [value ?? []].flat().map((v) => [job.tool.wire?.[name] ?? name, `${v}`]),
  );
  const url = new URL(page.url);
  if (job.input) url.search = `${new URLSearchParams(fields)}`;
  history.replaceState(history.state, "", url);
}
