// Connects the summary, the toolbar and the keyboard to the waterfall and the chart.

const runs = /** @type {HTMLElement[]} */ ([...document.querySelectorAll('.run')]);
const runChoice = /** @type {HTMLSelectElement} */ (byId('runs'));
const search = /** @type {HTMLInputElement} */ (byId('search'));
const only = /** @type {HTMLSelectElement} */ (byId('only'));
const help = /** @type {HTMLDialogElement} */ (byId('help'));
const scroller = byId('scroller');
const plot = byId('plot');

/** @type {Waterfall} */
let view;
/** @type {Chart} */
let chart;

/** @param {HTMLElement} run */
function headlineOf(run) {
  return run.querySelector('h1')?.textContent ?? '';
}

function showRun() {
  const chosen = runs[runChoice.selectedIndex];
  for (const run of runs) run.hidden = run !== chosen;
  document.title = `${headlineOf(chosen)} · tfspan`;
  /** @type {PackedRun} */
  const packed = JSON.parse(chosen.nextElementSibling?.textContent ?? '');
  view = new Waterfall(new Tree(packed), () => chart.draw());
  chart = new Chart(packed.load, view);
  select(undefined);
  applyFilter();
  // A run with no cause opens on what its summary does, such as its failure.
  const cause = spanOf(chosen.querySelector('.cause [data-span]') ?? chosen.querySelector('.opening [data-span]'));
  if (cause && view.tree.kept?.[cause.index] !== 0) present(cause);
}

/** Returns the span that a part of the summary leads to. @param {Element | null} part */
function spanOf(part) {
  const id = part?.closest('[data-span]')?.getAttribute('data-span');
  return id ? view.tree.spans.find((s) => s.id === id) : undefined;
}

/** Selects a span and shows what it did. A provider stays folded, since its resources would bury the rest. @param {Span} span */
function present(span) {
  select(span);
  if (span.hasChildren && span.kind !== 'provider' && !view.tree.isOpen(span)) toggle(span);
}

function applyFilter() {
  const { tree, selected } = view;
  tree.filter(search.value, /** @type {Flag | 'wait' | ''} */ (only.value));
  const total = `${tree.spans.length.toLocaleString('en')} span${tree.spans.length === 1 ? '' : 's'}`;
  byId('status').textContent = tree.matches ? `${tree.matches.size.toLocaleString('en')} of ${total}` : total;
  scroller.scrollTop = 0;
  select(selected && (!tree.matches || tree.matches.has(selected)) ? selected : undefined);
}

function clearFilter() {
  search.value = only.value = '';
  applyFilter();
}

/** @param {Span | undefined} span */
function select(span) {
  view.selected = span;
  byId('details').hidden = !span;
  if (span) {
    byId('details').replaceChildren(...describe(span));
    view.tree.reveal(span);
    view.scrollTo(span);
  }
  view.draw();
}

/** Selects a span wherever it is, undoing a search or a zoom that hides it. @param {Span | undefined} span */
function jumpTo(span) {
  if (!span) return;
  if (view.tree.kept?.[span.index] === 0) clearFilter();
  if (span.start > view.from + view.length || span.start + span.duration < view.from) {
    view.setView(span.start + (Math.min(span.duration, view.length) - view.length) / 2, view.length);
  }
  select(span);
  scroller.focus();
}

/** Selects the resource that ran longest of those in progress at the chart's cursor, or else the phase. */
function selectAtCursor() {
  const at = chart.cursor;
  if (at === undefined) return;
  const running = view.tree.spans.filter((s) => s.start <= at && at <= s.start + s.duration);
  const resources = running.filter((s) => s.kind === 'resource').sort((a, b) => b.duration - a.duration);
  jumpTo(resources[0] ?? running.find((s) => s.depth === 1 && s.kind !== 'provider'));
  plot.focus();
  chart.point(at);
}

function toggleChart() {
  byId('chart').hidden = !byId('chart').hidden;
  byId('show-chart').ariaPressed = String(!byId('chart').hidden);
  view.draw();
}

/** @param {number} rows how far down to move the selection */
function move(rows) {
  const all = view.tree.rows;
  const from = view.selected ? all.indexOf(view.selected) : -1;
  select(all[Math.max(0, Math.min(all.length - 1, from + rows))]);
}

/** Jumps to the span after or before the selected one, going round. @param {Span[]} spans @param {1 | -1} step */
function cycle(spans, step) {
  const at = view.selected ? spans.indexOf(view.selected) : -1;
  jumpTo(spans.at(at < 0 ? Math.min(step, 0) : (at + step) % spans.length));
}

/** @param {1 | -1} step */
function nextMatch(step) {
  cycle([...(view.tree.matches ?? [])], step);
}

/** @param {Span} span */
function toggle(span) {
  view.tree.setOpen(span, !view.tree.isOpen(span));
  select(span);
  // Bring what was unfolded into view, as far as that leaves the span there.
  view.scrollTo(view.tree.rows.findLast((s) => s.index < span.after) ?? span, span);
  view.draw();
}

/** @param {boolean} open */
function setAllOpen(open) {
  view.tree.setAllOpen(open);
  select(open ? view.selected : undefined);
}

/** The keys that work anywhere outside a field. @type {Record<string, () => void>} */
const PAGE_KEYS = {
  j: () => move(1),
  k: () => move(-1),
  e: () => setAllOpen(true),
  E: () => setAllOpen(false),
  '/': () => (search.focus(), search.select()),
  n: () => nextMatch(1),
  N: () => nextMatch(-1),
  c: () => cycle(view.tree.critical, 1),
  C: () => cycle(view.tree.critical, -1),
  '+': () => view.zoom(0.5, chart.cursor),
  '=': () => view.zoom(0.5, chart.cursor),
  '-': () => view.zoom(2, chart.cursor),
  0: () => view.setView(0, Infinity),
  z: () => view.selected && view.zoomTo(view.selected),
  a: () => view.pan(-0.2),
  d: () => view.pan(0.2),
  t: toggleChart,
  '?': () => help.showModal(),
  Escape: () => (view.tree.matches ? clearFilter() : select(undefined)),
};

/** The keys that mean something else outside the waterfall. @type {Record<string, (span?: Span) => void>} */
const TREE_KEYS = {
  ArrowDown: () => move(1),
  ArrowUp: () => move(-1),
  PageDown: () => move(view.pageRows),
  PageUp: () => move(-view.pageRows),
  Home: () => move(-Infinity),
  End: () => move(Infinity),
  ArrowLeft: (span) => span && (view.tree.isOpen(span) ? toggle(span) : select(span.parent ?? span)),
  ArrowRight: (span) => (span?.hasChildren && !view.tree.isOpen(span) ? toggle(span) : move(1)),
  Enter: (span) => span && toggle(span),
  ' ': (span) => span && toggle(span),
};

/** @type {Record<string, () => void>} */
const CHART_KEYS = {
  ArrowLeft: () => chart.step(-0.01),
  ArrowRight: () => chart.step(0.01),
  PageUp: () => chart.step(-0.1),
  PageDown: () => chart.step(0.1),
  Home: () => chart.step(-Infinity),
  End: () => chart.step(Infinity),
  Enter: selectAtCursor,
};

/** @type {Record<string, () => void>} */
const SEARCH_KEYS = {
  Enter: () => nextMatch(1),
  ArrowDown: () => nextMatch(1),
  Escape: () => (clearFilter(), scroller.focus()),
};

document.addEventListener('keydown', (event) => {
  const { target, key } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || help.open || target instanceof HTMLSelectElement) return;
  const own = target === scroller ? TREE_KEYS : target === plot ? CHART_KEYS : {};
  const action = target === search ? SEARCH_KEYS[key] : (PAGE_KEYS[key] ?? own[key]);
  if (!action) return;
  event.preventDefault();
  /** @type {(span?: Span) => void} */ (action)(view.selected);
});

byId('summaries').addEventListener('click', ({ target }) => {
  const span = target instanceof Element && spanOf(target);
  if (!span) return;
  jumpTo(span);
  present(span);
  // In a narrow window the waterfall is under the summary.
  document.querySelector('main')?.scrollIntoView({ block: 'nearest' });
});

for (const [id, key] of Object.entries({ unfold: 'e', fold: 'E', 'zoom-in': '+', 'zoom-out': '-', 'zoom-fit': '0', 'show-chart': 't', 'show-help': '?' })) {
  byId(id).addEventListener('click', PAGE_KEYS[key]);
}
search.addEventListener('input', applyFilter);
only.addEventListener('change', applyFilter);
runChoice.addEventListener('change', showRun);
scroller.addEventListener('scroll', () => view.scrolled());
plot.addEventListener('blur', () => plot.matches(':hover') || chart.point(undefined));
new ResizeObserver(() => view.draw()).observe(scroller);

// The page opens on the longest run, which is the likeliest reason to be here.
const longest = runs.reduce((a, b) => (Number(b.dataset.ms) > Number(a.dataset.ms) ? b : a));
for (const run of runs) runChoice.add(new Option(`Run ${run.dataset.number}: ${headlineOf(run)}`, '', false, run === longest));
runChoice.hidden = runs.length < 2;
showRun();
scroller.focus({ preventScroll: true });
