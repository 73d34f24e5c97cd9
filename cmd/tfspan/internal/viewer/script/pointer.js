// What a mouse, a pen and fingers do on the waterfall and on the chart. Rows
// are drawn again at any time, so all goes by position and not by element.

/** How many pixels a press may move and still be a click. */
const SLOP = { mouse: 4, touch: 10 };
/** The most milliseconds between the two taps of a double tap. */
const DOUBLE_TAP = 350;

/**
 * Calls a listener with every event of a press, until it returns true.
 * @param {(event: PointerEvent) => boolean} listener
 */
function followPointers(listener) {
  const press = new AbortController();
  for (const type of /** @type {const} */ (['pointerdown', 'pointermove', 'pointerup', 'pointercancel'])) {
    window.addEventListener(type, (event) => listener(event) && press.abort(), { signal: press.signal });
  }
}

/** Follows a mouse: a drag along the axis zooms, and anything else is a click. @param {PointerEvent} down @param {() => void} click */
function followMouse(down, click) {
  const from = timeAt(down.clientX);
  followPointers(({ type, clientX }) => {
    const to = clamp(timeAt(clientX), view.axis.from, view.axis.to);
    const isDrag = view.axis.shows(from) && Math.abs(clientX - down.clientX) > SLOP.mouse;
    const brush = isDrag ? { from: Math.min(from, to), length: Math.abs(to - from) } : null;
    const isOver = type === 'pointerup' || type === 'pointercancel';
    show(view.with({ brush: isOver ? null : brush }));
    if (type === 'pointerup' && brush) go(view.with(brush));
    else if (type === 'pointerup') click();
    return isOver;
  });
}

/**
 * Follows fingers, from the first down to the last up. The time under them
 * stays under them, which pans with one and zooms with two. The browser keeps
 * an upright swipe for scrolling, and then cancels this.
 * @param {PointerEvent} down
 * @param {() => void} tap
 */
function followFingers(down, tap) {
  /** @type {Map<number, {x: number, y: number}>} */
  const fingers = new Map();
  let isTap = true;
  const grip = () => {
    const [a, b = a] = fingers.values();
    return { x: (a.x + b.x) / 2, spread: Math.hypot(a.x - b.x, a.y - b.y) };
  };
  followPointers(({ type, pointerId, clientX: x, clientY: y }) => {
    if (type === 'pointerdown') {
      fingers.set(pointerId, { x, y });
      isTap &&= fingers.size === 1;
    } else if (type !== 'pointermove') {
      fingers.delete(pointerId);
      if (isTap && type === 'pointerup') tap();
    } else if (fingers.has(pointerId) && !(isTap && Math.hypot(x - down.clientX, y - down.clientY) <= SLOP.touch)) {
      isTap = false;
      const before = grip();
      fingers.set(pointerId, { x, y });
      const after = grip();
      const { from, length } = view.axis.scaled(after.spread > 0 ? before.spread / after.spread : 1, timeAt(before.x));
      adjust(view.with({ from: from - ((after.x - before.x) / byId('ticks').clientWidth) * length, length }));
    }
    return fingers.size === 0;
  });
}

/** @param {PointerEvent} down @param {() => void} click */
function followPress(down, click) {
  if (down.button === 0 && down.isPrimary) (down.pointerType === 'touch' ? followFingers : followMouse)(down, click);
}

/** @param {WheelEvent} event */
function followWheel(event) {
  if (event.ctrlKey || event.metaKey) adjust(view.with(view.axis.scaled(2 ** (event.deltaY / 200), timeAt(event.clientX))));
  else if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) adjust(view.with(view.axis.panned(event.deltaX / byId('ticks').clientWidth)));
  else return;
  event.preventDefault();
}

/** When the last tap on a row was. */
let tappedAt = -Infinity;

// A click neither scrolls nor changes the frame, so a second one lands on the same row.
scroller.addEventListener('pointerdown', (down) => {
  if (!(down.target instanceof Element) || down.target === scroller) return;
  const span = down.target.closest('#ruler') ? undefined : spanAt(down.clientY);
  const isOnTwisty = down.target.matches('.twisty');
  followPress(down, () => {
    if (!span) return;
    const isSecondTap = down.pointerType === 'touch' && span === view.selected && down.timeStamp - tappedAt < DOUBLE_TAP;
    tappedAt = isOnTwisty ? -Infinity : down.timeStamp;
    const selected = view.with({ span: span.id });
    if (isOnTwisty) adjust(selected.fold([span], !view.outline.isOpen(span)));
    else if (isSecondTap) go(selected.zoomToSelected());
    else adjust(selected);
  });
});

// A double click is told by its second press, since only mouse events count them.
scroller.addEventListener('mousedown', ({ detail, target, clientY }) => {
  const isOnRow = target instanceof Element && target.closest('.row') && !target.matches('.twisty');
  if (detail === 2 && isOnRow && spanAt(clientY) === view.selected) go(view.zoomToSelected());
});

scroller.addEventListener('scroll', () => {
  const top = scroller.scrollTop / rowHeight();
  if (Math.abs(top - view.state.top) * rowHeight() >= 1) adjust(view.with({ top }));
});

/** @param {PointerEvent} event */
function pointAt({ clientX }) {
  show(view.with({ cursor: timeAt(clientX) }));
}

plot.addEventListener('pointerdown', (down) => {
  pointAt(down);
  followPress(down, () => go(view.selectAtCursor()));
});
plot.addEventListener('pointermove', (event) => event.pointerType === 'touch' || pointAt(event));
// A finger leaves as soon as it has pointed.
plot.addEventListener('pointerleave', (event) => event.pointerType === 'touch' || show(view.with({ cursor: null })));
// Drawing can itself move the focus, so this waits until that is over.
plot.addEventListener('blur', () => queueMicrotask(() => plot.matches(':hover') || show(view.with({ cursor: null }))));

for (const surface of [scroller, plot]) surface.addEventListener('wheel', followWheel, { passive: false });
