// The envelope of every result.

/** @import { Result, Schema } from "./types.js" */

/**
 * @param {string} code
 * @param {string} message
 * @returns {Result}
 */
export const failure = (code, message) => ({ status: "error", code, message });

/**
 * @param {string} path
 * @param {string} message
 * @returns {Result}
 */
export const badField = (path, message) => ({
  ...failure("invalid_input", "The input is not valid, so nothing was done."),
  fields: [{ path, message }],
});

export const notNow = () => failure("unavailable", "Nothing was done: the page is changing. List the tools again.");

/** @param {Schema} [data] */
export function outputSchema(data = {}) {
  const string = { type: "string" };
  return {
    type: "object",
    required: ["status"],
    properties: {
      status: { enum: ["ok", "error", "unconfirmed"] },
      data,
      code: string,
      message: string,
      fields: { type: "array", items: { type: "object", properties: { path: string, message: string } } },
      omitted: { type: "object" },
      retry_after: { type: "integer" },
      page: string,
      stale: { type: "boolean" },
    },
  };
}
