// Draws the track of one row: its bar, and what lies on and beside the bar.

/** The most descendants that are sketched inside a folded bar. */
const MAX_SKETCHED = 400;
/** The shortest wait for a slot that is drawn, in microseconds, as in the chart. */
const MIN_QUEUED = 10000;

class Tracks {
  /** @param {Outline} outline @param {Axis} axis @param {number} width of a track, in pixels */
  constructor(outline, axis, width) {
    this.outline = outline;
    this.tree = outline.tree;
    this.axis = axis;
    /** The time that one pixel stands for. */
    this.pixel = axis.length / width;
  }

  /** @param {Span} span */
  of(span) {
    const { queued, start } = span;
    const isFolded = !this.outline.isOpen(span);
    const runs = span.kind === 'unit' && isFolded ? this.tree.childrenOf(span) : [];
    return element(
      'div',
      'track',
      ...[span, ...runs].flatMap((s) => this.bar(s, ['failed', 'unfinished', 'guess'])),
      ...(span.remarks?.starting ? this.box('bar starting', start, start + span.remarks.starting, 'plugins') : []),
      ...(queued >= Math.max(MIN_QUEUED, this.pixel) ? this.box('queued', start - queued, start) : []),
      ...(isFolded ? this.sketch(span) : []),
      ...this.pathMarks(span, isFolded),
    );
  }

  /** @param {Span} span @param {string[]} marks the tags to show, and other classes */
  bar(span, marks) {
    const shown = marks.filter((mark) => !(mark in FLAGS) || span.is(/** @type {Flag} */ (mark)));
    return this.box(['bar', ...shown, ...(span.is('interrupted') ? ['interrupted'] : [])].join(' '), span.start, span.end, span.tone);
  }

  /**
   * Returns an element that covers a stretch of a track, or nothing when that is out of view.
   * @param {string} className
   * @param {number} start
   * @param {number} end
   * @param {string} [tone]
   */
  box(className, start, end, tone) {
    const [left, right] = [this.axis.percent(start), this.axis.percent(end)];
    if (right < 0 || left > 100) return [];
    const box = element('i', className);
    box.style.left = `min(${Math.max(left, -5)}%, 100% - 2px)`;
    box.style.width = `${Math.min(right, 105) - Math.max(left, -5)}%`;
    if (tone) box.dataset.tone = tone;
    return [box];
  }

  /**
   * Returns outlines for the stretches in which the path goes through a span
   * or, if it is folded, through anything in it.
   * @param {Span} span
   * @param {boolean} isFolded
   */
  pathMarks(span, isFolded) {
    /** @type {[number, number][]} */
    const stretches = [];
    for (const step of this.tree.path) {
      if (isFolded ? !span.holds(step.span) : step.span !== span) continue;
      const last = stretches.at(-1);
      if (last && step.start - last[1] < this.pixel) last[1] = step.end;
      else stretches.push([step.start, step.end]);
    }
    // An unfolded phase has a sliver between each two of its resources.
    const seen = isFolded || span.kind === 'resource' ? stretches : stretches.filter(([start, end]) => end - start >= this.pixel);
    return seen.flatMap(([start, end]) => this.box('on-path', start, end));
  }

  /** Returns bars for the work inside a folded span, as far as it can be seen. @param {Span} span */
  sketch(span) {
    const { axis, pixel, tree } = this;
    const bars = [];
    for (let i = span.index + 1; i < span.after && bars.length < MAX_SKETCHED; i++) {
      const inner = tree.spans[i];
      if (inner.duration < pixel / 2 || inner.end < axis.from || inner.start > axis.to) i = inner.after - 1;
      else if (inner.remarks?.starting) bars.push(...this.box('bar inner starting', inner.start, inner.start + inner.remarks.starting, 'plugins'));
      else if (!inner.hasChildren && inner.kind !== 'resource' && inner.kind !== 'provider') bars.push(...this.bar(inner, ['inner', 'failed']));
    }
    return bars;
  }
}
