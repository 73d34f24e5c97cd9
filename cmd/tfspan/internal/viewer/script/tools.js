// Small things that every other script uses.

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * Strings become text nodes, so nothing from a log is ever parsed as HTML.
 * @param {string} tag
 * @param {string} className
 * @param {...(Node | string)} children
 */
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

/**
 * Returns a function that calls work only when its arguments differ from those of its last call.
 * @template {unknown[]} Args
 * @template Result
 * @param {(...args: Args) => Result} work
 * @returns {(...args: Args) => Result}
 */
function whenChanged(work) {
  /** @type {{args: Args, result: Result} | undefined} */
  let last;
  return (...args) => {
    if (!last?.args.every((arg, i) => arg === args[i])) last = { args, result: work(...args) };
    return last.result;
  };
}

/** @param {number} value @param {number} low @param {number} high */
function clamp(value, low, high) {
  return Math.max(low, Math.min(value, high));
}

const scroller = byId('scroller');
const plot = byId('plot');
const search = /** @type {HTMLInputElement} */ (byId('search'));
const only = /** @type {HTMLSelectElement} */ (byId('only'));
const runChoice = /** @type {HTMLSelectElement} */ (byId('runs'));
const help = /** @type {HTMLDialogElement} */ (byId('help'));
/** The summary of each run or group. A script element with its spans follows each. */
const summaries = /** @type {HTMLElement[]} */ ([...document.querySelectorAll('.run')]);
