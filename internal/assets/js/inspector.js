// The inspector's panel. Served only where Config.Inspector allows it.

import { STYLE } from "./inspector-style.js";

/** @import { Input, Inspection, Logged, Result, Schema, Step, Tool } from "./types.js" */

/**
 * @typedef {object} Runtime
 * @property {Inspection} inspection
 * @property {Map<string, Tool>} tools
 * @property {Map<string, string>} modes
 * @property {EventTarget} calls
 * @property {(name: string, input: unknown) => Promise<Result>} execute
 */

/** @type {<K extends keyof HTMLElementTagNameMap>(tag: K, props: object, ...children: (Node | string)[]) => HTMLElementTagNameMap[K]} */
const h = (tag, props, ...children) => {
  const element = Object.assign(document.createElement(tag), props);
  element.append(...children);
  return element;
};

const json = (/** @type {unknown} */ value) => h("pre", {}, JSON.stringify(value, null, 2));

/** @type {{open: boolean, log: Logged[], steps: Step[]}} It outlives the page, since a call may load another. */
const state = { open: false, log: [], steps: [], ...JSON.parse(sessionStorage.getItem("webmcp-inspector") ?? "{}") };
const save = () => sessionStorage.setItem("webmcp-inspector", JSON.stringify(state));

/**
 * Reads a typed value as an agent would send it. Broken rules are left in, so that the server's refusal can be seen.
 * @param {Schema} schema
 * @param {string} text
 */
function valueFor(schema, text) {
  try {
    return /string/.test(`${schema.type}`) ? text : JSON.parse(text);
  } catch {
    return text;
  }
}

/**
 * @param {Tool} tool
 * @param {string} mode
 * @param {(name: string, input: Input) => void} call
 */
function toolCard(tool, mode, call) {
  const fields = Object.entries(tool.inputSchema.properties ?? {}).map(([name, schema]) => {
    const input = h("input", {
      name,
      placeholder: schema.enum?.join(" | ") ?? `${schema.type ?? "JSON"}`,
      title: schema.description ?? "",
    });
    return { name, schema, input, label: h("label", {}, name + (tool.inputSchema.required?.includes(name) ? " *" : ""), input) };
  });
  const onsubmit = (/** @type {Event} */ event) => {
    event.preventDefault();
    call(
      tool.name,
      Object.fromEntries(fields.filter((f) => f.input.value).map((f) => [f.name, valueFor(f.schema, f.input.value)])),
    );
  };
  const hints = Object.keys(tool.annotations ?? {}).map((hint) => h("i", {}, hint.replace("Hint", "")));
  return h(
    "details",
    { id: `tool-${tool.name}` },
    h("summary", {}, h("b", {}, tool.name), ...hints, h("small", {}, mode)),
    h("p", {}, tool.description),
    h("form", { onsubmit }, ...fields.map((f) => f.label), h("button", {}, "Call")),
    h(
      "details",
      {},
      h("summary", {}, "Schemas"),
      json({ route: `${tool.method} ${tool.path}`, fixed: tool.fixed, input: tool.inputSchema, data: tool.data }),
    ),
  );
}

/** @param {Logged} call */
const callCard = ({ name, input, result, ms }) =>
  h(
    "details",
    {},
    h(
      "summary",
      {},
      h("b", {}, name),
      h("i", { className: result.status }, result.code ?? result.status),
      h("small", {}, `${Math.round(ms)} ms`),
    ),
    json({ input, result }),
  );

/** @param {Runtime} runtime */
export function start({ inspection, tools, modes, calls, execute }) {
  const panel = h("aside", { ariaLabel: "WebMCP inspector" });
  const toggle = h("button", { id: "toggle" }, "Inspector");
  const host = h("div", { id: "webmcp-inspector" });
  const root = host.attachShadow({ mode: "open" });
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(STYLE);
  root.adoptedStyleSheets = [sheet];
  root.append(panel, toggle);
  // What is typed here is no draft of the person's.
  host.setAttribute("data-webmcp-ui", "");
  document.documentElement.append(host);

  /** @type {Map<string, HTMLElement>} Cards are kept, and with them what was typed and opened. */
  const cards = new Map();
  const section = (/** @type {string} */ title, /** @type {Node[]} */ items) =>
    h("section", {}, h("h3", {}, `${title} (${items.length})`), ...items);
  const note = (/** @type {string} */ name, /** @type {string} */ text) => h("p", {}, h("b", {}, name), ` ${text}`);

  const render = () => {
    panel.hidden = !state.open;
    toggle.ariaExpanded = `${state.open}`;
    save();
    const offered = [...modes].flatMap(([name, mode]) => {
      const tool = tools.get(name);
      const key = JSON.stringify([tool?.inputSchema, name, mode]);
      if (tool && !cards.has(key)) cards.set(key, toolCard(tool, mode, call));
      return cards.get(key) ?? [];
    });
    const scenarios = (inspection.scenarios ?? []).map(({ name, steps }) =>
      h("button", { onclick: () => play([...steps]) }, name),
    );
    const withheld = Object.entries(inspection.withheld).filter(([name]) => !modes.has(name));
    panel.replaceChildren(
      h("h2", {}, "WebMCP inspector"),
      h(
        "p",
        {},
        document.modelContext ? "This browser has WebMCP." : "This browser has no WebMCP. Calls made here take the same path.",
      ),
      scenarios.length ? section("Scenarios", scenarios) : "",
      section("Tools on this page", offered),
      section("Calls", state.log.map(callCard)),
      section(
        "Withheld",
        withheld.map(([name, why]) => note(name, why)),
      ),
      section(
        "Lint",
        (inspection.lint ?? []).map((f) => note(f.tool, `${f.problem}; ${f.fix}`)),
      ),
    );
  };

  const record = (/** @type {Logged} */ entry) => {
    state.log = [entry, ...state.log].slice(0, 50);
    render();
  };

  /** @type {(name: string, input: Input) => Promise<Result>} */
  const call = async (name, input) => {
    const result = await execute(name, input);
    if (state.log[0]?.result !== result) record({ name, input, result, ms: 0 }); // refused before it was sent
    return result;
  };

  // While a page is being left it has no tools; the next one goes on with the steps.
  const play = async (/** @type {Step[]} */ steps) => {
    state.steps = steps;
    for (let step = steps[0]; step && modes.size; step = steps[0]) {
      steps.shift();
      if ((await call(step.tool, step.input ?? {})).status !== "ok") steps.length = 0;
      save();
      await new Promise((resolve) => setTimeout(resolve, 400)); // slow enough to watch
    }
  };

  toggle.onclick = () => {
    state.open = !state.open;
    render();
  };
  calls.addEventListener("call", (event) => record(/** @type {CustomEvent} */ (event).detail));
  let shown = "";
  setInterval(() => {
    const now = `${[...modes]}`;
    if (now !== shown) render();
    shown = now;
  }, 300);
  render();
  play(state.steps);
}
