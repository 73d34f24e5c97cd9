// Draws the track of one row: its bar, and what lies on and beside the bar.

/** The kinds of span that are no work of their own. */
const HOLDERS = ['run', 'phase', 'resource', 'provider'];
/** The least share of a pixel that work must fill to be sketched. */
const MIN_FILL = 0.3;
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
      ...[span, ...runs].flatMap((s) => this.bar(s)),
      ...(span.remarks?.starting ? this.box('bar', start, start + span.remarks.starting, 'starting') : []),
      ...(queued >= Math.max(MIN_QUEUED, this.pixel) ? this.box('queued', start - queued, start) : []),
      ...(isFolded ? this.sketch(span) : []),
      ...this.pathMarks(span, isFolded),
    );
  }

  /** @param {Span} span */
  bar(span) {
    const marks = /** @type {Flag[]} */ (['failed', 'interrupted', 'unfinished', 'guess']).filter((flag) => span.is(flag));
    return this.box(['bar', ...marks].join(' '), span.start, span.end, span.tone);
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

  /**
   * Returns the work inside a folded span. There may be thousands of pieces, so
   * each colour is one element, clipped to its pixels.
   * @param {Span} span
   */
  sketch(span) {
    const tones = span.hasChildren ? this.tonesInside(span) : [];
    /** @type {Map<string, string>} */
    const paths = new Map();
    tones.forEach((tone, x) => {
      // A clip may be taller than its element.
      if (tone !== tones[x - 1]) paths.set(tone, `${paths.get(tone) ?? ''}M${x} 0V99`);
      if (tone !== tones[x + 1]) paths.set(tone, `${paths.get(tone)}H${x + 1}V0Z`);
    });
    return [...paths].map(([tone, path]) => {
      const layer = element('i', 'sketch');
      layer.dataset.tone = tone;
      layer.style.clipPath = `path("${path}")`;
      return layer;
    });
  }

  /**
   * Returns for each pixel the tone of most of the work in it, or of a failure
   * however short. It has holes where there is next to none.
   * @param {Span} span
   */
  tonesInside(span) {
    const { axis, pixel, tree } = this;
    /** @type {Record<string, number>[]} how much of each pixel each tone fills */
    const columns = [];
    /** @param {string} tone @param {number} start @param {number} end */
    const add = (tone, start, end) => {
      const [left, right] = [start, end].map((time) => (clamp(time, axis.from, axis.to) - axis.from) / pixel);
      for (let x = Math.floor(left); x < right; x++) {
        columns[x] ??= {};
        columns[x][tone] = tone === 'failed' ? Infinity : (columns[x][tone] ?? 0) + Math.min(right, x + 1) - Math.max(left, x);
      }
    };
    for (let i = span.index + 1; i < span.after; i++) {
      const inner = tree.spans[i];
      if (inner.end < axis.from || inner.start > axis.to) i = inner.after - 1;
      else if (inner.remarks?.starting) add('starting', inner.start, inner.start + inner.remarks.starting);
      else if (!inner.hasChildren && !HOLDERS.includes(inner.kind)) add(inner.is('failed') ? 'failed' : inner.tone, inner.start, inner.end);
    }
    /** @type {string[]} */
    const tones = [];
    columns.forEach((column, x) => {
      const tone = Object.keys(column).reduce((a, b) => (column[b] > column[a] ? b : a));
      if (column[tone] >= MIN_FILL) tones[x] = tone;
    });
    return tones;
  }
}
