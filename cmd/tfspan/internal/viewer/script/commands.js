// What the keys, the buttons and the fields do.

/** @typedef {Record<string, (() => void) | undefined>} Commands */

/** Shows or hides a part of the frame, and keeps the selected row in what room is left. @param {Partial<State>} change */
function reframe(change) {
  show(view.with(change));
  adjust(view.select(view.selected));
}

function clearSearch() {
  go(view.filter('', ''));
  scroller.focus();
}

/** A page that was fetched over plain HTTP has no clipboard, and a browser may refuse it. */
async function copyLink() {
  isUnwritten = true;
  writePending();
  try {
    await navigator.clipboard.writeText(location.href);
    show(view.with({ copied: 'Copied' }));
  } catch {
    show(view.with({ copied: 'Copy it from the address bar' }));
  }
}

/** The keys that work anywhere but in the search field. @type {Commands} */
const PAGE_KEYS = {
  j: () => adjust(view.move(1)),
  k: () => adjust(view.move(-1)),
  e: () => adjust(view.foldAll(true)),
  E: () => adjust(view.foldAll(false)),
  '/': () => (search.focus(), search.select()),
  n: () => adjust(view.nextMatch(1)),
  N: () => adjust(view.nextMatch(-1)),
  c: () => adjust(view.cycle(view.tree.critical, 1)),
  C: () => adjust(view.cycle(view.tree.critical, -1)),
  '+': () => adjust(view.zoom(0.5)),
  '=': () => adjust(view.zoom(0.5)),
  '-': () => adjust(view.zoom(2)),
  0: () => go(view.with(WHOLE_RUN)),
  z: () => go(view.zoomToSelected()),
  a: () => adjust(view.with(view.axis.panned(-0.2))),
  d: () => adjust(view.with(view.axis.panned(0.2))),
  t: () => reframe({ chart: !view.showsChart }),
  i: () => reframe({ details: !view.state.details }),
  y: copyLink,
  s: () => (go(view.with({ pane: 'summary' })), byId('summaries').focus()),
  '?': () => help.showModal(),
  Escape: () => (view.found ? clearSearch() : adjust(view.select(undefined))),
};

/** @param {(span: Span) => View} change */
function onSelected(change) {
  return () => adjust(view.selected ? change(view.selected) : view.move(1));
}

/** @type {Commands} */
const MOVE_KEYS = {
  ArrowDown: () => adjust(view.move(1)),
  ArrowUp: () => adjust(view.move(-1)),
  PageDown: () => adjust(view.move(rowsPerPage())),
  PageUp: () => adjust(view.move(-rowsPerPage())),
  Home: () => adjust(view.move(-Infinity)),
  End: () => adjust(view.move(Infinity)),
  ArrowLeft: onSelected((span) => (view.outline.isOpen(span) ? view.toggle(span) : view.select(span.parent ?? span))),
  ArrowRight: onSelected((span) => (span.hasChildren && !view.outline.isOpen(span) ? view.toggle(span) : view.move(1))),
};

/** @type {Commands} */
const TREE_KEYS = { ...MOVE_KEYS, Enter: onSelected((span) => view.toggle(span)), ' ': onSelected((span) => view.toggle(span)) };

/** @type {Commands} */
const CHART_KEYS = {
  ...MOVE_KEYS,
  ArrowLeft: () => adjust(view.moveCursor(-0.01)),
  ArrowRight: () => adjust(view.moveCursor(0.01)),
  PageUp: () => adjust(view.moveCursor(-0.1)),
  PageDown: () => adjust(view.moveCursor(0.1)),
  Home: () => adjust(view.moveCursor(-Infinity)),
  End: () => adjust(view.moveCursor(Infinity)),
  Enter: () => go(view.selectAtCursor()),
};

/** Returns what a key does where the focus is, or nothing if that is the browser's to say. @param {KeyboardEvent} event */
function commandFor({ target, key, shiftKey }) {
  if (target === search) {
    /** @type {Commands} */
    const keys = {
      Enter: () => adjust(view.nextMatch(shiftKey ? -1 : 1)),
      ArrowDown: () => (scroller.focus(), adjust(view.found ? view.nextMatch(1) : view.move(1))),
      Escape: clearSearch,
    };
    return keys[key];
  }
  // A menu and a pane that scrolls have their own use for the arrows, and a button for Enter.
  const keepsArrows = target instanceof Element && target.closest('select, #summaries, #details-body');
  const own = target === plot ? CHART_KEYS : keepsArrows ? {} : target instanceof HTMLButtonElement ? MOVE_KEYS : TREE_KEYS;
  return PAGE_KEYS[key] ?? own[key];
}

document.addEventListener('keydown', (event) => {
  const command = event.ctrlKey || event.metaKey || event.altKey || event.isComposing || help.open ? undefined : commandFor(event);
  if (!command) return;
  event.preventDefault();
  // No key acts on a waterfall that is out of sight.
  if (!['s', '?'].includes(event.key) && !scroller.checkVisibility({ visibilityProperty: true })) go(view.with({ pane: 'spans' }));
  command();
});

/** The buttons that have no key. @type {Commands} */
const BUTTONS = {
  'to-spans': () => go(view.with({ pane: 'spans' })),
  'show-all': clearSearch,
};

document.addEventListener('click', ({ target, detail }) => {
  const button = target instanceof Element && target.closest('button');
  if (!button || help.contains(button)) return;
  const span = view.tree.find(button.dataset.span);
  if (span) go(view.jumpTo(span));
  // Only someone who came to a button by the keys wants them to stay with it.
  if (span || detail > 0) scroller.focus();
  (PAGE_KEYS[button.dataset.key ?? ''] ?? BUTTONS[button.id])?.();
});

// A search is one entry in the history, however many keys it takes.
search.addEventListener('input', () => (search.value && view.state.query ? adjust : go)(view.filter(search.value, view.state.only)));

/** Has a menu hand the focus on, unless the arrow keys are stepping through it. @param {HTMLSelectElement} menu @param {() => View} change */
function onChoice(menu, change) {
  let isStepping = false;
  menu.addEventListener('keydown', () => (isStepping = true));
  for (const type of ['keyup', 'pointerdown', 'blur']) menu.addEventListener(type, () => (isStepping = false));
  menu.addEventListener('change', () => {
    go(change());
    if (!isStepping) scroller.focus();
  });
}
onChoice(only, () => view.filter(view.state.query, /** @type {Sort} */ (only.value)));
onChoice(runChoice, () => view.open(runChoice.selectedIndex));
