// Starts the runtime and keeps it listening.

import { noteInput, watchTyping } from "./controls.js";
import { watchHtmx } from "./htmx.js";
import { CARRIED } from "./later.js";
import { here, movedTo, readManifests, settings, tools, trustTimings } from "./manifest.js";
import { answerForm, watchNativeForms } from "./native.js";
import { probe, reread } from "./probe.js";
import { modes, setLeaving, sync } from "./registry.js";

/** @param {Event[]} inputs What was typed before now; the loader goes on adding to it. */
export async function start(inputs) {
  if (document.readyState === "loading") {
    await new Promise((parsed) => document.addEventListener("readystatechange", parsed, { once: true }));
  }
  const [navigation] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
  const resources = /** @type {PerformanceResourceTiming[]} */ (performance.getEntriesByType("resource"));
  trustTimings([navigation, ...resources]);
  // htmx may have signed the visitor out, or moved on, before anything listened.
  const missed = window.htmx && resources.some((entry) => /^(fetch|xml)/.test(entry.initiatorType));
  // Without the response's key, as behind a proxy that drops Server-Timing, only a fresh copy can be believed.
  if (!readManifests(document)) await reread();
  else if (missed || navigation?.type === "back_forward") await probe();
  if (!document.modelContext && settings.polyfill) await import(settings.polyfill).catch(console.warn);

  watchTyping(sync);
  inputs.forEach(noteInput);
  inputs.push = () => 0;
  watchNativeForms();
  watchHtmx();
  watchPage();
  await sync();
  resume().catch(() => {}); // storage may be switched off
  return answerForm;
}

/** Shows what the page before this one left for it, and the inspector. */
async function resume() {
  const inspection = settings.inspector;
  if (!inspection && !sessionStorage.getItem(CARRIED)) return;
  const { arrive, calls, execute } = await import("./call.js");
  arrive();
  if (inspection) (await import("./inspector.js")).start({ inspection, tools, modes, calls, execute });
}

function watchPage() {
  let known = here();
  const follow = () => {
    if (here() !== known) {
      known = here();
      if (!movedTo(known)) probe();
    }
    readManifests(document);
    sync();
  };
  new MutationObserver(follow).observe(document, { childList: true, subtree: true });
  new PerformanceObserver((list) => {
    trustTimings(list.getEntries());
    follow();
  }).observe({ type: "resource" });
  // The visitor may have signed out since this page was last shown.
  addEventListener("popstate", () => {
    follow();
    probe();
  });
  addEventListener("pageshow", (event) => {
    if (event.persisted) probe().then(() => setLeaving(false));
  });
  document.addEventListener("visibilitychange", () => document.hidden || probe());
}
