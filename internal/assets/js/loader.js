// The only script that a visitor without WebMCP gets. It runs before the first
// tool form, because the browser offers that form at once and would send it unmarked.
{
  const script = /** @type {HTMLScriptElement} */ (document.currentScript);
  const started = Symbol.for("webmcp");
  script.remove();
  if (!window[started] && (document.modelContext || "always" in script.dataset)) {
    /** @type {Event[]} */
    const inputs = [];
    const runtime = import("./runtime.js").then((module) => module.start(inputs));
    window[started] = runtime;
    addEventListener("input", (event) => inputs.push(event), true);
    addEventListener(
      "submit",
      (event) => {
        if (event.agentInvoked && /** @type {Element} */ (event.target).hasAttribute("data-webmcp")) {
          event.preventDefault();
          event.stopImmediatePropagation();
          event.respondWith(runtime.then((answer) => answer(event)));
        }
      },
      true,
    );
  }
}
