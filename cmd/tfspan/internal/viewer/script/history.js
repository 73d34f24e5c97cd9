// Keeps the view in the address and in the browser's history.
//
// The address has what is worth sending to someone else:
//   #run=2&span=9f86d081884c7d65&zoom=12.5-20&q=role&only=failed
// The history's entry has the whole state, so a reload and Back restore folds and scrolling too.

/** The least time in milliseconds between two writes to one entry. Browsers refuse more than 100 in 10 s. */
const WRITE_INTERVAL = 120;

/** @type {View} what the page shows */
let view;

/** @type {number | undefined} the timer that runs while the entry may not be written */
let resting;
let isUnwritten = false;

/** @param {State} state */
function addressOf({ run, span, from, length, query, only }) {
  const zoom = length > 0 ? `${from / 1e6}-${(from + length) / 1e6}` : '';
  const fields = Object.entries({ run: String(run + 1), span, zoom, q: query, only });
  const address = new URL(location.href);
  address.hash = String(new URLSearchParams(fields.filter(([, value]) => value)));
  return address.href;
}

/** Returns the view that the address asks for. What makes no sense in it is passed over. */
function viewOfAddress() {
  const fields = new URLSearchParams(location.hash.slice(1));
  // With no run named the page opens on the longest, which is the likeliest reason to be here.
  const longest = summaries.reduce((a, b) => (Number(b.dataset.ms) > Number(a.dataset.ms) ? b : a));
  const run = summaries.indexOf(summaries[Number(fields.get('run')) - 1] ?? longest);
  const blank = new View({ ...blankState(), run });
  // How far to scroll depends on the room that the frame leaves.
  drawFrame(blank);
  if (!['run', 'span', 'zoom', 'q', 'only'].some((name) => fields.has(name))) return blank.open(run);

  const [from, to] = (fields.get('zoom') ?? '').split('-').map((seconds) => Number(seconds) * 1e6);
  const sort = [...only.options].find((option) => option.value === fields.get('only'))?.value ?? '';
  const asked = blank.with({
    span: fields.get('span') ?? '',
    query: fields.get('q') ?? '',
    only: /** @type {Sort} */ (sort),
    pane: 'spans',
    ...(to > from && { from, length: to - from }),
  });
  return asked.selected ? asked.select(asked.selected) : asked;
}

/** Shows the history's current entry. */
function restore() {
  isUnwritten = false;
  /** @type {State | null} */
  const saved = history.state;
  // The file may have been written again, with fewer runs, since the entry was made.
  show(saved && saved.run < summaries.length ? new View(saved) : viewOfAddress());
}

/** Shows a view that is not worth keeping, such as a moment under the pointer. @param {View} next */
function show(next) {
  view = next;
  drawPage(view);
}

/** Shows a small step from the present view, which takes its place in the history. @param {View} next */
function adjust(next) {
  show(next);
  isUnwritten = true;
  if (resting === undefined) writeAndRest();
}

/** Shows a view from which Back returns to the present one. @param {View} next */
function go(next) {
  if (addressOf(next.state) === addressOf(view.state) && next.state.pane === view.state.pane) return adjust(next);
  writePending();
  show(next);
  history.pushState(lasting(view.state), '', addressOf(view.state));
}

function writeAndRest() {
  resting = isUnwritten ? setTimeout(writeAndRest, WRITE_INTERVAL) : undefined;
  writePending();
}

function writePending() {
  if (isUnwritten) history.replaceState(lasting(view.state), '', addressOf(view.state));
  isUnwritten = false;
}

/** @param {State} state @returns {State} */
function lasting(state) {
  return { ...state, cursor: null, brush: null, copied: '' };
}
