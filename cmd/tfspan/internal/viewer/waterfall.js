// Draws a tree's rows against a time axis. Only the rows in view exist.

/** --row in page.css. */
const ROW_HEIGHT = 22;
/** The rows that are drawn above and below those in view. */
const SPARE_ROWS = 10;
/** The most descendants that are sketched inside a folded bar. */
const MAX_SKETCHED = 400;
/** The shortest wait for a slot that is drawn, in microseconds, as in the chart. */
const MIN_QUEUED = 10000;
/** The narrowest view, in microseconds. */
const MIN_VIEW = 1000;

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
 * Formats a point on the axis exactly: 0s, 12.25s, 1m30s, 2h.
 * @param {number} micros
 */
function formatInstant(micros) {
  const [hours, minutes, seconds] = [Math.floor(micros / 3.6e9), Math.floor(micros / 6e7) % 60, (micros % 6e7) / 1e6];
  return (hours ? `${hours}h` : '') + (minutes ? `${minutes}m` : '') + (seconds || !micros ? `${seconds}s` : '');
}

/** The distances between ticks, in microseconds: 100µs to 5s, then by the clock. */
const TICK_STEPS = [
  ...[1e2, 1e3, 1e4, 1e5, 1e6].flatMap((unit) => [unit, 2 * unit, 5 * unit]),
  ...[10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21600, 86400].map((seconds) => seconds * 1e6),
];

class Waterfall {
  /** @param {Tree} tree @param {() => void} onDraw for what shares the axis */
  constructor(tree, onDraw) {
    this.tree = tree;
    this.onDraw = onDraw;
    /** @type {Span | undefined} */
    this.selected = undefined;
    this.from = 0;
    this.length = tree.root.duration;
    this.scroller = byId('scroller');
    this.drawnAt = 0;
  }

  /** How many rows fit under the ruler. */
  get pageRows() {
    return Math.max(1, Math.floor((this.scroller.clientHeight - byId('ruler').offsetHeight) / ROW_HEIGHT));
  }

  /** @param {number} from @param {number} length */
  setView(from, length) {
    const whole = this.tree.root.duration;
    this.length = Math.min(whole, Math.max(MIN_VIEW, length));
    this.from = Math.max(0, Math.min(from, whole - this.length));
    this.draw();
  }

  /**
   * @param {number} factor below 1 to zoom in
   * @param {number} [pivot] the time that stays put: by default the selected span, if it is in view
   */
  zoom(factor, pivot) {
    const middle = this.selected ? this.selected.start + this.selected.duration / 2 : -1;
    pivot ??= middle >= this.from && middle <= this.from + this.length ? middle : this.from + this.length / 2;
    const length = Math.max(MIN_VIEW, this.length * factor);
    this.setView(pivot - ((pivot - this.from) * length) / this.length, length);
  }

  /** @param {number} views how far to move, in widths of the view */
  pan(views) {
    this.setView(this.from + views * this.length, this.length);
  }

  /** @param {Span} span */
  zoomTo(span) {
    this.setView(span.start - span.duration * 0.05, span.duration * 1.1);
  }

  /** @param {number} x a position in the window */
  timeAt(x) {
    const { left, width } = byId('ticks').getBoundingClientRect();
    return this.from + ((x - left) / width) * this.length;
  }

  /** @param {number} y a position in the window @returns {Span | undefined} */
  spanAt(y) {
    return this.tree.rows[Math.floor((y - byId('canvas').getBoundingClientRect().top) / ROW_HEIGHT)];
  }

  /**
   * Scrolls as little as will show a span, or centres it if it is far off.
   * @param {Span} span
   * @param {Span} [keep] a span above it that must stay in view, with two rows of context
   */
  scrollTo(span, keep = span) {
    this.resize();
    const row = Math.min(this.tree.rows.indexOf(span), this.tree.rows.indexOf(keep) + Math.max(0, this.pageRows - 3));
    const top = this.scroller.scrollTop / ROW_HEIGHT;
    const nearest = Math.min(row, Math.max(top, row + 1 - this.pageRows));
    this.scroller.scrollTop = (Math.abs(nearest - top) > this.pageRows ? row - this.pageRows / 2 : nearest) * ROW_HEIGHT;
  }

  resize() {
    byId('canvas').style.height = `${this.tree.rows.length * ROW_HEIGHT}px`;
  }

  /** Draws again only when scrolling nears the edge of what is drawn. */
  scrolled() {
    if (Math.abs(this.scroller.scrollTop - this.drawnAt) > (SPARE_ROWS / 2) * ROW_HEIGHT) this.draw();
  }

  draw() {
    const rows = byId('rows');
    this.resize();
    // The old rows may lie past the new end, and would hold the scroll there.
    const top = Math.min(Math.floor(this.scroller.scrollTop / ROW_HEIGHT), this.tree.rows.length - this.pageRows);
    const first = Math.max(0, top - SPARE_ROWS);
    const spans = this.tree.rows.slice(first, first + this.pageRows + 2 * SPARE_ROWS);
    this.drawnAt = this.scroller.scrollTop;
    const width = byId('ticks').clientWidth;
    rows.style.top = `${first * ROW_HEIGHT}px`;
    rows.replaceChildren(...spans.map((span) => this.row(span, width)));
    this.scroller.setAttribute('aria-activedescendant', this.selected ? `span-${this.selected.id}` : '');
    this.drawAxis(width);
    this.onDraw();
  }

  /** @param {number} width in pixels */
  drawAxis(width) {
    const least = (this.length * 80) / Math.max(width, 80);
    const step = TICK_STEPS.find((s) => s >= least) ?? Math.ceil(least / 3.6e9) * 3.6e9;
    const [labels, lines] = [/** @type {HTMLElement[]} */ ([]), [byId('brush')]];
    for (let at = Math.ceil(this.from / step) * step; at < this.from + this.length; at += step) {
      const fits = (1 - this.percent(at) / 100) * width > 8 * formatInstant(at).length;
      const [label, line] = [element('span', '', fits ? formatInstant(at) : ''), element('i', '')];
      label.style.left = line.style.left = `${this.percent(at)}%`;
      labels.push(label);
      lines.push(line);
    }
    byId('ticks').replaceChildren(...labels);
    byId('grid').replaceChildren(...lines);
  }

  /** @param {number} time */
  percent(time) {
    return ((time - this.from) / this.length) * 100;
  }

  /** @param {Span} span @param {number} width of the track, in pixels */
  row(span, width) {
    const { tree } = this;
    const label = element('div', 'label', element('span', 'twisty'));
    if (span.is('critical')) label.append(element('b', 'critical-mark', '◆'));
    const name = element('span', 'name', element('bdi', '', span.name));
    name.title = span.name;
    label.append(element('span', 'title', name, element('span', 'qualifier', span.qualifier)));
    /** @type {Flag[]} */
    const tags = [span.is('throttled') ? 'throttled' : 'failed', 'unfinished', 'guess'];
    for (const tag of tags) if (span.is(tag)) label.append(element('span', `tag ${tag}`, tag));
    label.append(element('span', 'time', (span.is('inferred') ? '≈ ' : '') + formatDuration(span.duration)));
    label.style.setProperty('--depth', String(span.depth));

    const track = element('div', 'track', ...this.bar(span, ['failed', 'unfinished', 'guess']));
    if (span.queued >= Math.max(MIN_QUEUED, this.length / width)) track.append(...this.box('queued', span.start - span.queued, span.start));
    if (!tree.isOpen(span)) track.append(...this.sketch(span, width));
    track.append(...this.pathMarks(span, width));

    const row = element('div', 'row', label, track);
    row.id = `span-${span.id}`;
    row.dataset.kind = span.kind;
    row.classList.toggle('critical', span.is('critical'));
    row.classList.toggle('failed', span.is('failed') && !span.is('throttled'));
    row.classList.toggle('context', tree.matches?.has(span) === false);
    row.role = 'treeitem';
    row.ariaLevel = String(span.depth + 1);
    row.ariaSelected = String(span === this.selected);
    if (span.hasChildren) row.ariaExpanded = String(tree.isOpen(span));
    return row;
  }

  /**
   * Returns a span's bar, or nothing when it is out of view.
   * @param {Span} span
   * @param {Flag[]} marks the flags to show
   */
  bar(span, marks) {
    const bars = this.box(['bar', ...marks.filter((flag) => span.is(flag))].join(' '), span.start, span.start + span.duration);
    for (const bar of bars) bar.dataset.tone = span.tone;
    return bars;
  }

  /**
   * Returns an element that covers a stretch of a track, or nothing when that is out of view.
   * @param {string} className
   * @param {number} start
   * @param {number} end
   */
  box(className, start, end) {
    const [left, right] = [this.percent(start), this.percent(end)];
    if (right < 0 || left > 100) return [];
    const box = element('i', className);
    box.style.left = `min(${Math.max(left, -5)}%, 100% - 2px)`;
    box.style.width = `${Math.min(right, 105) - Math.max(left, -5)}%`;
    return [box];
  }

  /**
   * Returns outlines for the stretches in which the run's path goes through a
   * span or, if it is folded, through anything in it.
   * @param {Span} span
   * @param {number} width of the track, in pixels
   */
  pathMarks(span, width) {
    const pixel = this.length / width;
    const open = this.tree.isOpen(span);
    /** @type {[number, number][]} */
    const stretches = [];
    for (const step of this.tree.path) {
      if (open ? step.span !== span : !span.holds(step.span)) continue;
      const last = stretches.at(-1);
      if (last && step.start - last[1] < pixel) last[1] = step.end;
      else stretches.push([step.start, step.end]);
    }
    // An unfolded phase has a sliver between each two of its resources.
    const seen = open && span.kind !== 'resource' ? stretches.filter(([start, end]) => end - start >= pixel) : stretches;
    return seen.flatMap(([start, end]) => this.box('on-path', start, end));
  }

  /**
   * Returns bars for the work inside a folded span, as far as it can be seen.
   * @param {Span} span
   * @param {number} width of the track, in pixels
   */
  sketch(span, width) {
    const bars = [];
    const pixel = this.length / width;
    for (let i = span.index + 1; i < span.after && bars.length < MAX_SKETCHED; i++) {
      const inner = this.tree.spans[i];
      if (inner.duration < pixel / 2) i = inner.after - 1;
      else if (!inner.hasChildren && inner.kind !== 'resource' && inner.kind !== 'provider') bars.push(...this.bar(inner, ['failed']));
    }
    for (const bar of bars) bar.classList.add('inner');
    return bars;
  }
}
