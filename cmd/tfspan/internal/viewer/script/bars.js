// Draws the track of one row: its bar, and what lies on and beside the bar.

/** The kinds of span that are no work of their own. */
const HOLDERS = ['run', 'resource', 'provider'];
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
   * Returns the work inside a folded span, as far as it can be seen. There may be
   * thousands of pieces, so each colour is one element, clipped to its pieces.
   * @param {Span} span
   */
  sketch(span) {
    const { axis, pixel, tree } = this;
    /** @type {Map<string, Uint8Array>} the pixels that each tone covers */
    const covered = new Map();
    /** @param {string} tone @param {number} start @param {number} end */
    const cover = (tone, start, end) => {
      const pixels = covered.get(tone) ?? new Uint8Array(Math.round(axis.length / pixel));
      const left = Math.max(0, Math.round((start - axis.from) / pixel));
      covered.set(tone, pixels.fill(1, left, Math.max(left + 1, Math.round((end - axis.from) / pixel))));
    };
    for (let i = span.index + 1; i < span.after; i++) {
      const inner = tree.spans[i];
      const starting = inner.start + (inner.remarks?.starting ?? 0);
      if (inner.duration < pixel / 2 || inner.end < axis.from || inner.start > axis.to) i = inner.after - 1;
      else if (starting > Math.max(inner.start, axis.from)) cover('starting', inner.start, starting);
      else if (!inner.hasChildren && !HOLDERS.includes(inner.kind)) cover(inner.is('failed') ? 'failed' : inner.tone, inner.start, inner.end);
    }
    // The rarer a colour is, the further in front it goes.
    const layers = [...covered].map(([tone, pixels]) => ({ tone, pixels, area: pixels.reduce((sum, on) => sum + on, 0) }));
    return layers.sort((a, b) => b.area - a.area).map(({ tone, pixels }) => {
      const layer = element('i', 'sketch');
      layer.dataset.tone = tone;
      layer.style.clipPath = `path("M0 0${outlineOfPixels(pixels)}")`;
      return layer;
    });
  }
}

/** Returns a path around each stretch of ones, taller than any row. @param {Uint8Array} pixels */
function outlineOfPixels(pixels) {
  let path = '';
  for (let x = 0; x < pixels.length; x++) {
    if (pixels[x] && !pixels[x - 1]) path += `M${x} 0V99`;
    if (pixels[x] && !pixels[x + 1]) path += `H${x + 1}V0Z`;
  }
  return path;
}
