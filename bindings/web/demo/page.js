// What every step of the page needs: elements, messages, and waiting.

/** @template {HTMLElement} [T=HTMLInputElement] @param {string} id */
export function $(id) {
  return /** @type {T} */ (document.getElementById(id));
}

/** Shows one message, in place of any other. @type {(kind: "problem" | "news", text: string) => void} */
export function tell(kind, text) {
  for (const id of ["problem", "news"]) $(id).textContent = id === kind ? text : "";
}

/** Runs `action` on each `event` of an element, and shows what it throws.
 * @type {(id: string, event: string, action: () => unknown) => void} */
export function on(id, event, action) {
  $(id).addEventListener(event, async (happening) => {
    happening.preventDefault();
    tell("news", "");
    try {
      await action();
    } catch (thrown) {
      const { name, message } = /** @type {Error} */ (thrown);
      // A phone's keyboard would hide the message.
      if (matchMedia("(pointer: coarse)").matches) /** @type {HTMLElement | null} */ (document.activeElement)?.blur();
      tell(
        name === "AbortError" ? "news" : "problem",
        message.charAt(0).toUpperCase() + message.slice(1).replace(/\.?$/, "."),
      );
    }
  });
}

/** The second half of a double click presses nothing, not even what the first half put in its place. */
export function ignoreDoubleClicks() {
  const DOUBLE_TAP_MS = 300;
  /** @type {MouseEvent | undefined} */
  let last;
  /** Not every touch screen counts its taps in `detail`. @param {PointerEvent} click */
  const isSecondTap = ({ timeStamp, x, y }) =>
    matchMedia("(pointer: coarse)").matches &&
    last !== undefined &&
    timeStamp - last.timeStamp < DOUBLE_TAP_MS &&
    Math.hypot(x - last.x, y - last.y) < 20;
  /** @param {PointerEvent} click */
  const screen = (click) => {
    if (click.detail === 0) return;
    if ((click.detail > 1 || isSecondTap(click)) && /** @type {Element} */ (click.target).closest("button")) {
      click.preventDefault();
      click.stopPropagation();
    }
    last = click;
  };
  addEventListener("click", screen, { capture: true });
}

/** Runs `work` behind a dialog that shows its progress, and cancels it when it is closed.
 * @template T @param {(control: import("./vendor/bkg/index.js").Control) => Promise<T>} work */
export async function busy(work) {
  const dialog = /** @type {HTMLDialogElement} */ ($("busy"));
  const cancel = new AbortController();
  dialog.onclose = () => cancel.abort(new DOMException("Cancelled. Nothing has changed.", "AbortError"));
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
