// Draws the rows against the time axis. Only the rows in view exist.

/** The rows that are drawn above and below those in view. */
const SPARE_ROWS = 10;

/** The style sheet sets it, by the room that there is. */
function rowHeight() {
  return parseFloat(getComputedStyle(scroller).getPropertyValue('--row'));
}

function rowsPerPage() {
  return Math.max(1, Math.floor((scroller.clientHeight - byId('ruler').offsetHeight) / rowHeight()));
}

/** @param {number} x a position in the window */
function timeAt(x) {
  const { left, width } = byId('ticks').getBoundingClientRect();
  return view.axis.from + ((x - left) / width) * view.axis.length;
}

/** @param {number} y a position in the window @returns {Span | undefined} */
function spanAt(y) {
  return view.outline.rows[Math.floor((y - byId('canvas').getBoundingClientRect().top) / rowHeight())];
}

/** @param {View} view */
function drawWaterfall({ outline, axis, selected, state }) {
  const [height, page, width] = [rowHeight(), rowsPerPage(), byId('ticks').clientWidth];
  const step = SPARE_ROWS / 2;
  const top = clamp(state.top, 0, outline.rows.length - page);
  const first = Math.max(0, step * Math.floor(top / step) - SPARE_ROWS);
  drawRows(outline, axis, first, page + 2 * SPARE_ROWS + step, height, width);
  drawScroll(outline, state.top, height);
  drawTicks(axis, width);

  const row = selected && document.getElementById(`span-${selected.id}`);
  for (const other of byId('rows').children) other.ariaSelected = String(other === row);
  scroller.setAttribute('aria-activedescendant', row?.id ?? '');
  for (const brush of /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll('.brush'))) {
    brush.hidden = !state.brush;
    if (state.brush) Object.assign(brush.style, { left: `${axis.percent(state.brush.from)}%`, width: `${(state.brush.length / axis.length) * 100}%` });
  }
}

const drawScroll = whenChanged((/** @type {Outline} */ _, /** @type {number} */ top, /** @type {number} */ height) => {
  // Setting it to where it is would stop a scroll that is under way.
  if (Math.abs(scroller.scrollTop - top * height) >= 1) scroller.scrollTop = top * height;
});

const drawTicks = whenChanged((/** @type {Axis} */ axis, /** @type {number} */ width) => {
  const [labels, lines] = [/** @type {HTMLElement[]} */ ([]), [byId('brush')]];
  for (const at of axis.ticks(width)) {
    const fits = (1 - axis.percent(at) / 100) * width > 8 * (formatInstant(at).length + 1);
    const [label, line] = [element('span', '', fits ? formatInstant(at) : ''), element('i', '')];
    label.style.left = line.style.left = `${axis.percent(at)}%`;
    labels.push(label);
    lines.push(line);
  }
  byId('ticks').replaceChildren(...labels);
  byId('grid').replaceChildren(...lines);
});

const drawRows = whenChanged(
  /**
   * @param {Outline} outline
   * @param {Axis} axis
   * @param {number} first the index of the first row to draw
   * @param {number} count
   * @param {number} height of a row
   * @param {number} width of a track
   */
  (outline, axis, first, count, height, width) => {
    const [spans, tracks] = [outline.rows.slice(first, first + count), new Tracks(outline, axis, width)];
    const rows = spans.map((span) => rowOf(outline, span, tracks.of(span)));
    byId('canvas').style.height = `${outline.rows.length * height}px`;
    byId('rows').style.top = `${first * height}px`;
    byId('rows').replaceChildren(...rows);
    fitNames(outline.tree, spans, rows);
  },
);

/** @param {Outline} outline @param {Span} span @param {HTMLElement} track */
function rowOf(outline, span, track) {
  const isOpen = outline.isOpen(span);
  const tags = span.tags.map((tag) => element('span', `tag ${tag}`, tag));
  const { all, guessed } = outline.tree.callsOf(span);
  if (!isOpen && guessed > 0 && !span.is('guess')) tags.push(element('span', 'tag guess', guessed === all && all > 1 ? 'all guesses' : formatCount(guessed, 'guess')));

  const name = element('span', 'name', span.name);
  name.title = span.name;
  const mark = span.is('critical') ? [element('b', 'critical-mark', '◆')] : [];
  const title = element('span', 'title', name, element('span', 'qualifier', span.qualifier));
  const label = element('div', 'label', element('span', 'twisty'), ...mark, title, ...tags, element('span', 'time', span.time));
  label.style.setProperty('--depth', String(span.depth));

  const row = element('div', 'row', label, track);
  row.id = `span-${span.id}`;
  row.dataset.kind = span.kind;
  row.classList.toggle('critical', span.is('critical'));
  row.classList.toggle('failed', span.tags[0] === 'failed');
  row.classList.toggle('context', outline.found?.matches.has(span) === false);
  row.role = 'treeitem';
  row.ariaLevel = String(span.depth + 1);
  // A screen reader is given the name in full, since the one that is shown may be shortened.
  row.ariaDescription = span.is('critical') ? `${span.name}, on the path` : span.name;
  if (span.hasChildren) row.ariaExpanded = String(isOpen);
  return row;
}

const measurer = /** @type {CanvasRenderingContext2D} */ (document.createElement('canvas').getContext('2d'));

/** Shortens the names that have too little room. @param {Tree} tree @param {Span[]} spans @param {HTMLElement[]} rows */
function fitNames(tree, spans, rows) {
  // All is measured before anything is changed, so the page is laid out once.
  const measured = rows.map((row) => {
    const [title, name, qualifier] = ['.title', '.name', '.qualifier'].map((part) => /** @type {HTMLElement} */ (row.querySelector(part)));
    const { fontWeight, fontSize, fontFamily } = getComputedStyle(name);
    return { name, font: `${fontWeight} ${fontSize} ${fontFamily}`, room: title.clientWidth - 1, qualifier: qualifier.offsetWidth };
  });
  measured.forEach(({ name, font, room, qualifier }, i) => {
    if (measurer.font !== font) measurer.font = font;
    const left = qualifier > 0 && hasNamesake(tree, spans[i]) ? room - qualifier - 8 : room;
    name.textContent = shorten(tree, spans[i], (text) => measurer.measureText(text).width <= left);
  });
}
