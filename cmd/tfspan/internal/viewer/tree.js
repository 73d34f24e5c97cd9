// The spans of one run, and which of them are showing. Times are microseconds
// from the start of the run.

/**
 * A span as data.go packs it. Text is an index into the run's texts; parent and
 * links are indexes into its spans; attrs alternates keys and values.
 * @typedef {[id: string, parent: number, name: number, kind: number, tone: number,
 *   start: number, duration: number, flags: number, line: number, service: number,
 *   error: number, attrs: number[], links: number[]]} PackedSpan
 * @typedef {{texts: string[], spans: PackedSpan[], path: [id: string, start: number, end: number][], load: PackedLoad}} PackedRun
 * @typedef {{span: Span, start: number, end: number}} PathStep
 */

/** The flags of data.go. */
const FLAGS = { failed: 1, throttled: 2, guess: 4, inferred: 8, unfinished: 16, critical: 32 };

/** @typedef {keyof typeof FLAGS} Flag */

/** The share of the run's path that a phase's resources need for the phase to start unfolded. */
const NOTABLE_SHARE = 0.1;

const QUALIFIERS = ['terraform.provider.alias', 'terraform.resource.action'];

class Span {
  /**
   * @param {PackedSpan} packed
   * @param {string[]} texts
   * @param {Span[]} earlier the spans before it, parents first
   */
  constructor([id, parent, name, kind, tone, start, duration, flags, line, service, error, attrs, links], texts, earlier) {
    this.id = id;
    this.index = earlier.length;
    /** The index after its last descendant. */
    this.after = this.index + 1;
    /** @type {Span | undefined} */
    this.parent = earlier[parent];
    /** @type {number} */
    this.depth = this.parent ? this.parent.depth + 1 : 0;
    this.name = texts[name];
    this.kind = texts[kind];
    this.tone = texts[tone];
    this.start = start;
    this.duration = duration;
    this.flags = flags;
    this.line = line;
    this.service = texts[service];
    this.error = texts[error];
    this.attrs = attrs;
    /** What tells it from a sibling of the same name: a provider's alias, or a resource's action. */
    this.qualifier = '';
    /** How long it waited for a slot. */
    this.queued = 0;
    for (let i = 0; i < attrs.length; i += 2) {
      if (texts[attrs[i]] === 'tfspan.queued_ms') this.queued = 1000 * Number(texts[attrs[i + 1]]);
      if (QUALIFIERS.includes(texts[attrs[i]])) this.qualifier = texts[attrs[i + 1]];
    }
    this.links = links;
    /** Its name and error, as indexes into the texts. */
    this.words = [name, error];
  }

  get hasChildren() {
    return this.after > this.index + 1;
  }

  /** Reports whether a span is this one or under it. @param {Span} span */
  holds(span) {
    return span.index >= this.index && span.index < this.after;
  }

  /** @param {Flag} flag */
  is(flag) {
    return (this.flags & FLAGS[flag]) !== 0;
  }
}

class Tree {
  /** @param {PackedRun} run */
  constructor({ texts, spans, path }) {
    this.texts = texts;
    /** @type {Span[]} */
    this.spans = [];
    for (const packed of spans) this.spans.push(new Span(packed, texts, this.spans));
    for (const { parent, after } of this.spans.toReversed()) {
      if (parent) parent.after = Math.max(parent.after, after);
    }
    this.root = this.spans[0];
    const onPath = new Map(this.spans.filter((s) => s.is('critical')).map((s) => [s.id, s]));
    /** @type {PathStep[]} the run's path, first to last */
    this.path = path.map(([id, start, end]) => ({ span: onPath.get(id) ?? this.root, start, end }));
    /** The spans of the path, each once. */
    this.critical = [...new Set(this.path.map((step) => step.span))];

    /** Whether each span is unfolded. A search has its own, so it leaves the folds as they were. */
    this.open = this.openUnfiltered = new Uint8Array(spans.length);
    /** @type {Set<Span> | undefined} the search's matches, in order */
    this.matches = undefined;
    /** @type {Uint8Array | undefined} the matches, their ancestors and their descendants */
    this.kept = undefined;
    /** @type {Span[]} what is showing */
    this.rows = [];

    const notable = this.spans.filter((s) => s.kind !== 'rpc' && s.kind !== 'http' && (s.is('failed') || s.is('unfinished'))).concat(this.mainResources());
    for (const span of notable) this.openAbove(span);
    for (const span of this.spans) {
      const inOpenPhase = span.kind === 'provider' && span.parent && this.open[span.parent.index];
      if (span === this.root || inOpenPhase || (span.kind === 'phase' && notable.length === 0)) this.open[span.index] = 1;
    }
    this.layOut();
  }

  /** Returns the resources of the path in the phases where they took much of the run, or else its last. */
  mainResources() {
    const steps = this.path.filter((step) => step.span.kind === 'resource');
    const main = this.spans
      .filter((top) => top.depth === 1)
      .map((top) => steps.filter((step) => top.holds(step.span)))
      .filter((inside) => inside.reduce((sum, step) => sum + step.end - step.start, 0) >= NOTABLE_SHARE * this.root.duration);
    return (main.length > 0 ? main.flat() : steps.slice(-1)).map((step) => step.span);
  }

  /** @param {Span} span */
  attrsOf({ attrs }) {
    return new Map(attrs.flatMap((key, i) => (i % 2 === 0 ? [/** @type {const} */ ([this.texts[key], this.texts[attrs[i + 1]]])] : [])));
  }

  layOut() {
    this.rows = [];
    for (let i = 0; i < this.spans.length; ) {
      const kept = !this.kept || this.kept[i];
      if (kept) this.rows.push(this.spans[i]);
      i = kept && this.open[i] ? i + 1 : this.spans[i].after;
    }
  }

  /** @param {Span} span */
  isOpen(span) {
    return span.hasChildren && this.open[span.index] === 1;
  }

  /** @param {Span} span @param {boolean} open */
  setOpen(span, open) {
    this.open[span.index] = Number(open);
    // A resource usually has one request that matters, so it opens with it.
    if (open && span.kind === 'resource') this.open.fill(1, span.index, span.after);
    this.layOut();
  }

  /** @param {boolean} open */
  setAllOpen(open) {
    this.open.fill(Number(open))[0] = 1;
    this.layOut();
  }

  /** @param {Span} span */
  openAbove(span) {
    for (let above = span.parent; above; above = above.parent) this.open[above.index] = 1;
  }

  /** @param {Span} span */
  reveal(span) {
    if (this.rows.includes(span)) return;
    this.openAbove(span);
    this.layOut();
  }

  /**
   * Keeps the spans that hold every word of a query and are of one sort.
   * @param {string} query
   * @param {Flag | 'wait' | ''} only
   */
  filter(query, only) {
    const words = query.toLowerCase().split(/\s+/).filter(Boolean);
    this.matches = this.kept = undefined;
    this.open = this.openUnfiltered;
    if (words.length > 0 || only) {
      const lower = this.texts.map((text) => text.toLowerCase());
      const hits = words.map((word) => lower.map((text) => text.includes(word)));
      const found = this.spans.filter(
        (s) =>
          (!only || (only === 'wait' ? s.kind === only : s.is(only))) &&
          hits.every((hit) => s.words.some((text) => hit[text]) || s.attrs.some((text, i) => i % 2 === 1 && hit[text])),
      );
      this.matches = new Set(found);
      this.open = new Uint8Array(this.spans.length);
      for (const span of found) this.openAbove(span);
      this.kept = this.open.slice();
      for (const span of found) this.kept.fill(1, span.index, span.after);
    }
    this.layOut();
  }
}
