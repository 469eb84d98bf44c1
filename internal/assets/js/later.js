// Most visitors with WebMCP have no agent at work, so what makes a call is loaded at the first one.

import { failure } from "./results.js";

/** @import { Result } from "./types.js" */

export const CARRIED = "webmcp-status";

/**
 * @param {(module: typeof import("./call.js")) => Promise<Result>} use
 * @returns {Promise<Result>}
 */
export const withCalls = (use) =>
  import("./call.js").then(use, () =>
    failure("unavailable", "Nothing was done: the page's script failed to load. Reload the page."),
  );
