// The page's one state, what follows from it, and the changes that can be made to it.
//
// Data flows one way: an event → a method here, which returns a new View →
// history.js, which keeps it → page.js, which draws it.

/**
 * All that the reader can change. It is plain data, so the browser's history can hold it.
 * @typedef {object} State
 * @property {number} run the index of the run or group
 * @property {string} span the id of the selected span, or ''
 * @property {number} from with length, the zoom
 * @property {number} length
 * @property {string} query
 * @property {Sort} only
 * @property {Folds} folds
 * @property {Folds} searchFolds those of a search, which leaves the others as they were
 * @property {string} guest the id of a span that a jump led to and the search does not keep, or ''
 * @property {number} top how many rows are scrolled out of view
 * @property {'summary' | 'spans'} pane which shows where there is room for only one
 * @property {boolean | null} chart whether it shows; null leaves that to the height of the window
 * @property {boolean} details
 * @property {number | null} cursor the time that the chart reads out
 * @property {Zoom | null} brush the stretch that is being dragged across
 * @property {string} copied what came of copying the link, until the next change
 * @typedef {Flag | 'wait' | ''} Sort
 */

/** The height of window in pixels below which the chart would crowd out the rows. */
const CHART_NEEDS = 600;

/** @returns {State} */
function blankState() {
  return {
    run: 0, span: '', ...WHOLE_RUN, query: '', only: '', folds: USUAL_FOLDS, searchFolds: USUAL_FOLDS, guest: '',
    top: 0, pane: 'summary', chart: null, details: true, cursor: null, brush: null, copied: '',
  };
}

const treeOf = whenChanged((/** @type {number} */ run) => new Tree(JSON.parse(summaries[run].nextElementSibling?.textContent ?? '')));
const selectedOf = whenChanged((/** @type {Tree} */ tree, /** @type {string} */ id) => tree.find(id));
const foundOf = whenChanged(findSpans);
const axisOf = whenChanged((/** @type {ConstructorParameters<typeof Axis>} */ ...args) => new Axis(...args));
const outlineOf = whenChanged(
  /** @param {Tree} tree @param {Found | undefined} found @param {Folds} folds @param {string} guest */
  (tree, found, folds, guest) => new Outline(tree, found, folds, tree.find(guest)),
);

class View {
  /** @param {State} state */
  constructor(state) {
    this.tree = treeOf(state.run);
    this.selected = selectedOf(this.tree, state.span);
    this.found = foundOf(this.tree, state.query, state.only);
    this.outline = outlineOf(this.tree, this.found, this.found ? state.searchFolds : state.folds, state.guest);
    this.axis = axisOf(this.tree.root.duration, state.from, state.length);
    /** @type {State} */
    this.state = { ...state, ...this.axis.zoom };
    /** @type {number | undefined} */
    this.cursor = state.cursor !== null && this.axis.shows(state.cursor) ? state.cursor : undefined;
  }

  get showsChart() {
    return this.state.chart ?? innerHeight >= CHART_NEEDS;
  }

  /** @param {Partial<State>} changes */
  with(changes) {
    return new View({ ...this.state, copied: '', ...changes });
  }

  /** Shows a run as it is first seen: on the span that its summary opens with. @param {number} run */
  open(run) {
    const { query, only, pane, chart, details } = this.state;
    const view = new View({ ...blankState(), run, query, only, pane, chart, details });
    const span = view.tree.find(summaries[run].dataset.opens);
    if (!span || !view.outline.keeps(span)) return view;
    const lane = span.within('unit');
    return lane ? view.select(lane) : view.present(span);
  }

  /** Keeps the selection only if the new search finds it. @param {string} query @param {Sort} only */
  filter(query, only) {
    const view = this.with({ query, only, searchFolds: USUAL_FOLDS, guest: '', top: 0 });
    return view.select(view.selected && view.found?.matches.has(view.selected) !== false ? view.selected : undefined);
  }

  /** Selects a span and brings its row into view, whatever hid it. @param {Span | undefined} span */
  select(span) {
    if (!span) return this.with({ span: '' });
    const view = this.with({ span: span.id, guest: this.outline.keeps(span) ? this.state.guest : span.id });
    const folded = [];
    for (let above = span.parent; above; above = above.parent) if (!view.outline.isOpen(above)) folded.push(above);
    return view.fold(folded, true).scrollTo(span);
  }

  /** Selects a span and shows what it did. A provider stays folded, since its resources would bury the rest. @param {Span} span */
  present(span) {
    const view = this.select(span);
    return span.hasChildren && span.kind !== 'provider' && !view.outline.isOpen(span) ? view.toggle(span) : view;
  }

  /** Follows a link to a span, with a zoom at which its bar can be read. @param {Span} span */
  jumpTo(span) {
    const { axis } = this;
    const run = span.within('run') ?? span;
    const isReadable = axis.shows(span.start) && axis.shows(span.end) && span.duration >= axis.length / 50;
    // A run that is a sliver of its group needs a zoom even where the reader has set none.
    const frame = axis.isZoomed ? !isReadable && span : run.duration < axis.whole / 4 && run;
    return this.with({ pane: 'spans', ...(frame && Axis.around(frame)) }).present(span);
  }

  /** Selects the span after or before the selected one, going round, and keeps the zoom. @param {Span[]} spans @param {1 | -1} step */
  cycle(spans, step) {
    const { axis, selected } = this;
    const at = selected ? spans.indexOf(selected) : -1;
    const span = spans.at(at < 0 ? Math.min(step, 0) : (at + step) % spans.length);
    if (!span) return this;
    return (span.start > axis.to || span.end < axis.from ? this.with(Axis.around(span, axis.length)) : this).select(span);
  }

  /** @param {1 | -1} step */
  nextMatch(step) {
    return this.cycle(this.found?.spans ?? [], step);
  }

  /** @param {number} rows how far down to move the selection */
  move(rows) {
    const all = this.outline.rows;
    const from = this.selected ? all.indexOf(this.selected) : -1;
    return this.select(all[clamp(from + rows, 0, all.length - 1)]);
  }

  /** @param {Span[]} spans @param {boolean} open */
  fold(spans, open) {
    if (spans.length === 0) return this;
    const { all, spans: before } = this.outline.folds;
    return this.withFolds({ all, spans: { ...before, ...Object.fromEntries(spans.map((span) => [span.id, open])) } });
  }

  /** @param {boolean} open */
  foldAll(open) {
    const view = this.withFolds({ all: open, spans: {} });
    return view.select(open ? view.selected : undefined);
  }

  /** @param {Folds} folds */
  withFolds(folds) {
    return this.with(this.found ? { searchFolds: folds } : { folds });
  }

  /** Folds or unfolds a span, and brings what that shows into view. @param {Span} span */
  toggle(span) {
    const view = this.fold([span], !this.outline.isOpen(span));
    return view.scrollTo(view.outline.rows.findLast((s) => s.index < span.after) ?? span, span);
  }

  /**
   * Scrolls as little as will show a span, or centres it if it is far off.
   * @param {Span} span
   * @param {Span} [keep] a span above it that must stay in view, with two rows of context
   */
  scrollTo(span, keep = span) {
    const [{ rows }, { top }, page] = [this.outline, this.state, rowsPerPage()];
    const row = Math.min(rows.indexOf(span), rows.indexOf(keep) + Math.max(0, page - 3));
    const nearest = clamp(top, row + 1 - page, row);
    return this.with({ top: Math.max(0, Math.abs(nearest - top) > page ? row - Math.floor(page / 2) : nearest) });
  }

  /** Zooms about the chart's cursor, the selected span or the middle. @param {number} factor below 1 to zoom in */
  zoom(factor) {
    const { axis, selected } = this;
    const middle = selected ? selected.start + selected.duration / 2 : -1;
    return this.with(axis.scaled(factor, this.cursor ?? (axis.shows(middle) ? middle : axis.from + axis.length / 2)));
  }

  zoomToSelected() {
    return this.selected ? this.with(Axis.around(this.selected)) : this;
  }

  /** Moves the chart's cursor, and the zoom with it at the edge. @param {number} views how far, in widths of the view */
  moveCursor(views) {
    const { from, length, whole } = this.axis;
    const cursor = Math.round(clamp((this.cursor ?? from) + views * length, 0, whole));
    return this.with({ cursor, from: clamp(from, cursor - length, cursor), length });
  }

  /** Selects the longest resource that was in progress at the chart's cursor, or else the phase. In a group it is the unit. */
  selectAtCursor() {
    const { cursor, tree } = this;
    if (cursor === undefined) return this;
    const running = (tree.lanes.length > 0 ? tree.runs : tree.spans).filter((s) => s.start <= cursor && cursor <= s.end);
    if (tree.lanes.length > 0) return running.length > 0 ? this.select(longestOf(running).parent) : this;
    const resources = running.filter((s) => s.kind === 'resource');
    const span = resources.length > 0 ? longestOf(resources) : running.find((s) => s.depth === 1 && s.kind !== 'provider');
    return span ? this.select(span) : this;
  }
}
