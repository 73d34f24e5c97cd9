// Connects the summary, the toolbar, the keyboard and the pointer to the waterfall.

const runs = /** @type {HTMLElement[]} */ ([...document.querySelectorAll('.run')]);
const runChoice = /** @type {HTMLSelectElement} */ (byId('runs'));
const search = /** @type {HTMLInputElement} */ (byId('search'));
const only = /** @type {HTMLSelectElement} */ (byId('only'));
const help = /** @type {HTMLDialogElement} */ (byId('help'));
const scroller = byId('scroller');

/** @type {Waterfall} */
let view;

/** @param {HTMLElement} run */
function headlineOf(run) {
  return run.querySelector('h1')?.textContent ?? '';
}

function showRun() {
  const chosen = runs[runChoice.selectedIndex];
  for (const run of runs) run.hidden = run !== chosen;
  document.title = `${headlineOf(chosen)} · tfspan`;
  view = new Waterfall(new Tree(JSON.parse(chosen.nextElementSibling?.textContent ?? '')));
  select(undefined);
  applyFilter();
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

/** @param {Span} span */
function describe(span) {
  const { texts, spans } = view.tree;
  /** @type {[string, string | Node][]} */
  const fields = [
    ['kind', span.kind + (span.is('critical') ? ', on the critical path' : '')],
    ['duration', formatDuration(span.duration)],
    ['starts at', formatInstant(Math.round(span.start / 1000) * 1000)],
    ['log line', String(span.line)],
    ['timing', span.is('unfinished') ? 'unfinished: it never ended' : span.is('inferred') ? 'inferred from nearby lines' : 'logged'],
    ['service', span.service],
  ];
  if (span.is('guess')) fields.push(['match', 'guess: the log does not prove its place']);
  for (let i = 0; i < span.attrs.length; i += 2) fields.push([texts[span.attrs[i]], texts[span.attrs[i + 1]]]);
  for (const link of span.links) fields.push(['depends on', linkButton(spans[link].name, () => jumpTo(spans[link]))]);
  return [
    element('h2', '', span.name, linkButton('Close', () => select(undefined))),
    element('p', 'error', span.error),
    element('dl', '', ...fields.map(([key, value]) => element('div', '', element('dt', '', key), element('dd', '', value)))),
  ];
}

/** @param {string} text @param {() => void} action */
function linkButton(text, action) {
  const button = element('button', 'link', text);
  button.addEventListener('click', action);
  return button;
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
  '+': () => view.zoom(0.5),
  '=': () => view.zoom(0.5),
  '-': () => view.zoom(2),
  0: () => view.setView(0, Infinity),
  z: () => view.selected && view.zoomTo(view.selected),
  a: () => view.pan(-0.2),
  d: () => view.pan(0.2),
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
const SEARCH_KEYS = {
  Enter: () => nextMatch(1),
  ArrowDown: () => nextMatch(1),
  Escape: () => (clearFilter(), scroller.focus()),
};

document.addEventListener('keydown', (event) => {
  const { target, key } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || help.open || target instanceof HTMLSelectElement) return;
  const action = target === search ? SEARCH_KEYS[key] : (PAGE_KEYS[key] ?? (target === scroller ? TREE_KEYS[key] : undefined));
  if (!action) return;
  event.preventDefault();
  /** @type {(span?: Span) => void} */ (action)(view.selected);
});

// Rows are redrawn at any time, so the pointer is followed by position and not by element.
scroller.addEventListener('pointerdown', (down) => {
  if (down.button !== 0 || !(down.target instanceof Element) || down.target === scroller) return;
  const span = down.target.closest('#ruler') ? undefined : view.spanAt(down.clientY);
  const onTwisty = down.target.matches('.twisty');
  const from = view.timeAt(down.clientX);
  const brush = byId('brush');
  const gesture = new AbortController();
  /** @param {PointerEvent} event */
  const dragged = (event) => {
    const to = Math.max(view.from, view.timeAt(event.clientX));
    return from >= view.from && Math.abs(event.clientX - down.clientX) > 4 ? [Math.min(from, to), Math.abs(to - from)] : undefined;
  };
  /** @param {'pointermove' | 'pointerup' | 'pointercancel'} type @param {(event: PointerEvent) => void} listener */
  const on = (type, listener) => window.addEventListener(type, listener, { signal: gesture.signal });
  const finish = () => (gesture.abort(), (brush.hidden = true));
  on('pointermove', (event) => {
    const range = dragged(event);
    brush.hidden = !range;
    if (range) Object.assign(brush.style, { left: `${view.percent(range[0])}%`, width: `${(range[1] / view.length) * 100}%` });
  });
  on('pointercancel', finish);
  on('pointerup', (event) => {
    finish();
    const range = dragged(event);
    if (range) view.setView(range[0], range[1]);
    else if (span) (onTwisty ? toggle : select)(span);
  });
});

// For the same reason a double click is told by its second press.
scroller.addEventListener('mousedown', ({ detail, target }) => {
  if (detail === 2 && view.selected && target instanceof Element && target.closest('.row') && !target.matches('.twisty')) view.zoomTo(view.selected);
});

scroller.addEventListener(
  'wheel',
  (event) => {
    if (event.ctrlKey || event.metaKey) view.zoom(2 ** (event.deltaY / 200), view.timeAt(event.clientX));
    else if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) view.pan(event.deltaX / byId('ticks').clientWidth);
    else return;
    event.preventDefault();
  },
  { passive: false },
);

byId('summaries').addEventListener('click', ({ target }) => {
  const id = target instanceof Element && target.closest('[data-span]')?.getAttribute('data-span');
  const span = id && view.tree.spans.find((s) => s.id === id);
  if (!span) return;
  jumpTo(span);
  if (span.kind === 'resource' && !view.tree.isOpen(span)) toggle(span);
});

for (const [id, key] of Object.entries({ unfold: 'e', fold: 'E', 'zoom-in': '+', 'zoom-out': '-', 'zoom-fit': '0', 'show-help': '?' })) {
  byId(id).addEventListener('click', PAGE_KEYS[key]);
}
search.addEventListener('input', applyFilter);
only.addEventListener('change', applyFilter);
runChoice.addEventListener('change', showRun);
scroller.addEventListener('scroll', () => view.scrolled());
new ResizeObserver(() => view.draw()).observe(scroller);

// The page opens on the longest run, which is the likeliest reason to be here.
const longest = runs.reduce((a, b) => (Number(b.dataset.ms) > Number(a.dataset.ms) ? b : a));
for (const run of runs) runChoice.add(new Option(`Run ${run.dataset.number}: ${headlineOf(run)}`, '', false, run === longest));
runChoice.hidden = runs.length < 2;
showRun();
scroller.focus({ preventScroll: true });
