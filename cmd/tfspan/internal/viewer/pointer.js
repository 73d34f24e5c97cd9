// What the pointer does on the waterfall and on the chart.

/**
 * Follows a press: a drag along the axis zooms, and anything else is a click.
 * Rows are redrawn at any time, so it goes by position and not by element.
 * @param {PointerEvent} down
 * @param {() => void} click
 */
function followPress(down, click) {
  const from = view.timeAt(down.clientX);
  const brushes = /** @type {HTMLElement[]} */ ([...document.querySelectorAll('.brush')]);
  const gesture = new AbortController();
  /** @param {PointerEvent} event */
  const dragged = (event) => {
    const to = Math.max(view.from, view.timeAt(event.clientX));
    return from >= view.from && Math.abs(event.clientX - down.clientX) > 4 ? [Math.min(from, to), Math.abs(to - from)] : undefined;
  };
  /** @param {number[] | undefined} range */
  const show = (range) => {
    for (const brush of brushes) {
      brush.hidden = !range;
      if (range) Object.assign(brush.style, { left: `${view.percent(range[0])}%`, width: `${(range[1] / view.length) * 100}%` });
    }
  };
  /** @param {'pointermove' | 'pointerup' | 'pointercancel'} type @param {(event: PointerEvent) => void} listener */
  const on = (type, listener) => window.addEventListener(type, listener, { signal: gesture.signal });
  const finish = () => (gesture.abort(), show(undefined));
  on('pointermove', (event) => show(dragged(event)));
  on('pointercancel', finish);
  on('pointerup', (event) => {
    finish();
    const range = dragged(event);
    if (range) view.setView(range[0], range[1]);
    else click();
  });
}

/** @param {WheelEvent} event */
function followWheel(event) {
  if (event.ctrlKey || event.metaKey) view.zoom(2 ** (event.deltaY / 200), view.timeAt(event.clientX));
  else if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) view.pan(event.deltaX / byId('ticks').clientWidth);
  else return;
  event.preventDefault();
}

scroller.addEventListener('pointerdown', (down) => {
  if (down.button !== 0 || !(down.target instanceof Element) || down.target === scroller) return;
  const span = down.target.closest('#ruler') ? undefined : view.spanAt(down.clientY);
  const action = down.target.matches('.twisty') ? toggle : select;
  followPress(down, () => span && action(span));
});

// Since rows are redrawn, a double click is told by its second press.
scroller.addEventListener('mousedown', ({ detail, target }) => {
  if (detail === 2 && view.selected && target instanceof Element && target.closest('.row') && !target.matches('.twisty')) view.zoomTo(view.selected);
});

plot.addEventListener('pointerdown', (down) => {
  if (down.button !== 0) return;
  chart.point(view.timeAt(down.clientX));
  followPress(down, selectAtCursor);
});
plot.addEventListener('pointermove', (event) => chart.point(view.timeAt(event.clientX)));
// A finger leaves as soon as it has pointed.
plot.addEventListener('pointerleave', (event) => event.pointerType === 'touch' || chart.point(undefined));

for (const target of [scroller, plot]) target.addEventListener('wheel', followWheel, { passive: false });
