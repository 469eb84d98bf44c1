// Asks the person to approve a call. Loaded when first needed.

/** @import { Confirm } from "./types.js" */

/**
 * @param {Confirm} confirm
 * @param {AbortSignal} [signal]
 * @returns {Promise<string | undefined>} What the person typed, or nothing if they declined.
 */
export function start({ summary, prompt }, signal) {
  /** @type {<K extends keyof HTMLElementTagNameMap>(tag: K, css: string, ...children: (Node | string)[]) => HTMLElementTagNameMap[K]} */
  const make = (tag, css, ...children) => {
    const element = document.createElement(tag);
    element.style.cssText = css;
    element.append(...children);
    return element;
  };
  const button = "font:inherit;width:auto;margin:0;padding:8px 18px;border:1px solid #222;border-radius:6px;cursor:pointer;";
  const decline = make("button", `${button}background:#fff;color:#222`, "Decline");
  const approve = make("button", `${button}background:#222;color:#fff`, "Approve");
  const secret = make("input", "display:block;box-sizing:border-box;width:100%;margin-top:4px;padding:8px;font:inherit");
  const text = make("p", "margin:12px 0;white-space:pre-wrap;overflow-wrap:anywhere;max-height:50vh;overflow:auto", summary);
  const heading = "Your agent asks for approval";
  const dialog = make(
    "dialog",
    "margin:auto;width:28em;max-width:85vw;padding:24px;border:0;border-radius:12px;background:#fff;color:#222;font:16px/1.45 system-ui;box-shadow:0 12px 48px #0006",
    make("h2", "margin:0;font:600 18px system-ui;color:inherit", heading),
    text,
    prompt ? make("label", "display:block", prompt, secret) : "",
    make("div", "display:flex;gap:8px;justify-content:end;margin-top:16px", decline, approve),
  );
  Object.assign(secret, { type: "password", autocomplete: "current-password" });
  Object.assign(dialog, { role: "alertdialog", ariaLabel: heading });
  text.id = "webmcp-summary";
  approve.value = "approve";
  decline.value = "decline";
  dialog.setAttribute("aria-describedby", text.id);
  dialog.setAttribute("data-webmcp-ui", "");
  document.documentElement.append(dialog);
  dialog.showModal();
  // Not on Approve: the person may be in the middle of typing a space or Enter.
  (prompt ? secret : decline).focus();

  return new Promise((resolve) => {
    /** @param {string} [answer] */
    const end = (answer) => {
      resolve(answer);
      dialog.close();
      dialog.remove();
    };
    // A script's click is not trusted, and does not count.
    approve.onclick = (event) => event.isTrusted && end(secret.value);
    secret.onkeydown = (event) => void (event.isTrusted && event.key === "Enter" && secret.value && end(secret.value));
    decline.onclick = dialog.onclose = () => end();
    signal?.addEventListener("abort", () => end());
    if (signal?.aborted) end();
  });
}
