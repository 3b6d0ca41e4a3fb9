// What every step of the page needs: elements, messages, and waiting.

/** @template {HTMLElement} [T=HTMLInputElement] @param {string} id */
export function $(id) {
  return /** @type {T} */ (document.getElementById(id));
}

/** Runs `action` on each `event` of an element. What it throws is shown in the element `problemId`.
 * @type {(id: string, event: string, problemId: string, action: () => unknown) => void} */
export function on(id, event, problemId, action) {
  $(id).addEventListener(event, async (happening) => {
    happening.preventDefault();
    for (const old of document.querySelectorAll("[role=alert]")) old.textContent = "";
    try {
      await action();
    } catch (thrown) {
      const { message } = /** @type {Error} */ (thrown);
      $(problemId).textContent = message.charAt(0).toUpperCase() + message.slice(1).replace(/\.?$/, ".");
      $(problemId).scrollIntoView({ block: "nearest" });
    }
  });
}

/** Runs `work` behind a dialog that shows its progress, and cancels it when it is closed.
 * @template T @param {(control: import("./vendor/bkg/index.js").Control) => Promise<T>} work */
export async function busy(work) {
  const dialog = /** @type {HTMLDialogElement} */ ($("busy"));
  const cancel = new AbortController();
  dialog.onclose = () =>
    cancel.abort(new Error("Cancelled. What you wrote is kept, so you can press the button again."));
  $("progress").removeAttribute("value");
  dialog.showModal();
  dialog.focus();
  try {
    return await work({
      signal: cancel.signal,
      onProgress: (share) => $("progress").setAttribute("value", `${share}`),
    });
  } finally {
    dialog.onclose = null;
    dialog.close();
  }
}

/** @type {(tag: string, properties: object) => HTMLElement} */
export function make(tag, properties) {
  return Object.assign(document.createElement(tag), properties);
}
