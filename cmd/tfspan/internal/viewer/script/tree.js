// The spans of one run or group. Nothing here changes once it is built. Times
// are microseconds from the root's start.

/**
 * A span as data.go packs it. Text is an index into the texts; parent and links
 * are indexes into the spans; attrs alternates keys and values.
 * @typedef {[id: string, parent: number, name: number, kind: number, tone: number,
 *   start: number, duration: number, flags: number, line: number, service: number,
 *   error: number, attrs: number[], links: number[], remarks?: Remarks]} PackedSpan
 * @typedef {{starting?: number, busy?: number, cause?: string}} Remarks see that type in marks.go
 * @typedef {{texts: string[], spans: PackedSpan[], path: [id: string, start: number, end: number][],
 *   labels: Record<string, string>, load: PackedLoad}} PackedRun
 * @typedef {{span: Span, start: number, end: number}} PathStep
 */

/** The flags of marks.go. */
const FLAGS = { failed: 1, throttled: 2, guess: 4, inferred: 8, unfinished: 16, critical: 32, interrupted: 64, unreliable: 128 };

/** @typedef {keyof typeof FLAGS} Flag */

/** The share of a run that its path's resources need in a phase for the phase to start unfolded. */
const NOTABLE_SHARE = 0.1;

class Span {
  /**
   * @param {PackedSpan} packed
   * @param {string[]} texts
   * @param {Span[]} earlier the spans before it, parents first
   */
  constructor(packed, texts, earlier) {
    this.id = packed[0];
    this.index = earlier.length;
    /** The index after its last descendant. */
    this.after = this.index + 1;
    /** @type {Span | undefined} */
    this.parent = earlier[packed[1]];
    /** @type {number} */
    this.depth = this.parent ? this.parent.depth + 1 : 0;
    this.name = texts[packed[2]];
    /** A kind of package spans, or "unit" for a lane, which holds a unit's runs and is no span of the trace. */
    this.kind = texts[packed[3]];
    this.tone = texts[packed[4]];
    this.start = packed[5];
    this.duration = packed[6];
    this.flags = packed[7];
    this.line = packed[8];
    this.service = texts[packed[9]];
    this.error = texts[packed[10]];
    this.links = packed[12];
    this.remarks = packed[13];
    this.packed = packed;
    this.texts = texts;
  }

  get end() {
    return this.start + this.duration;
  }

  get hasChildren() {
    return this.after > this.index + 1;
  }

  /** @returns {Map<string, string>} */
  get attrs() {
    const [attrs, list] = [new Map(), this.packed[11]];
    for (let i = 0; i < list.length; i += 2) attrs.set(this.texts[list[i]], this.texts[list[i + 1]]);
    return attrs;
  }

  /** What tells it from a sibling of the same name: a provider's alias, or a resource's action. */
  get qualifier() {
    const { attrs } = this;
    return attrs.get('terraform.provider.alias') ?? attrs.get('terraform.resource.action') ?? '';
  }

  /** How long it waited for a slot. */
  get queued() {
    return 1000 * Number(this.attrs.get('tfspan.queued_ms') ?? 0);
  }

  /** The time beside its name. A lane's is that of the summary's ranking. */
  get time() {
    return (this.is('inferred') ? '≈ ' : '') + formatDuration(this.remarks?.busy ?? this.duration);
  }

  /** The words beside its name. Of the ways to end badly, only the most exact is given. */
  get tags() {
    const ending = /** @type {Flag[]} */ (['interrupted', 'throttled', 'failed']).find((flag) => this.is(flag));
    const others = /** @type {Flag[]} */ (['unfinished', 'unreliable', 'guess']).filter((flag) => this.is(flag));
    return ending ? [ending, ...others] : others;
  }

  /** Reports whether any of its name, error and attribute values is marked. @param {boolean[]} marked by index of text */
  mentions(marked) {
    const { packed } = this;
    return marked[packed[2]] || marked[packed[10]] || packed[11].some((text, i) => i % 2 === 1 && marked[text]);
  }

  /** Reports whether a span is this one or under it. @param {Span} span */
  holds(span) {
    return span.index >= this.index && span.index < this.after;
  }

  /** Returns the nearest span of a kind that holds this one. @param {string} kind @returns {Span | undefined} */
  within(kind) {
    return this.kind === kind ? this : this.parent?.within(kind);
  }

  /** @param {Flag} flag */
  is(flag) {
    return (this.flags & FLAGS[flag]) !== 0;
  }
}

class Tree {
  /** @param {PackedRun} run */
  constructor({ texts, spans, path, labels, load }) {
    this.texts = texts;
    /** What the summary calls each tone. */
    this.labels = labels;
    this.load = new Load(load);
    /** @type {Span[]} */
    this.spans = [];
    for (const packed of spans) this.spans.push(new Span(packed, texts, this.spans));
    for (const { parent, after } of this.spans.toReversed()) {
      if (parent) parent.after = Math.max(parent.after, after);
    }
    this.root = this.spans[0];
    this.lanes = this.childrenOf(this.root).filter((s) => s.kind === 'unit');
    this.runs = this.lanes.length > 0 ? this.lanes.flatMap((lane) => this.childrenOf(lane)) : [this.root];

    const onPath = new Map(this.spans.filter((s) => s.is('critical')).map((s) => [s.id, s]));
    /** @type {PathStep[]} the path that set the root's length, first to last */
    this.path = path.map(([id, start, end]) => ({ span: onPath.get(id) ?? this.root, start, end }));
    /** The spans of the path, each once. In a group, a lane and a run come before what is in them. */
    this.critical = [...new Set(this.path.flatMap(({ span }) => [span.within('unit') ?? span, (this.lanes.length > 0 && span.within('run')) || span, span]))].filter((s) => s.is('critical'));

    /** Whether each span is unfolded until the reader says otherwise. Lanes are not. */
    this.usuallyOpen = new Uint8Array(spans.length);
    this.usuallyOpen[0] = 1;
    for (const run of this.runs) this.unfoldNotable(run);
    for (const lane of this.lanes) this.usuallyOpen[longestOf(this.childrenOf(lane)).index] = 1;
  }

  /** @param {Span} run */
  unfoldNotable(run) {
    const inside = this.spans.slice(run.index + 1, run.after);
    const troubled = inside.filter((s) => s.kind !== 'rpc' && s.kind !== 'http' && (s.is('failed') || s.is('unfinished')));
    const notable = troubled.concat(this.mainResources(run, inside));
    for (const span of notable) {
      for (let above = span.parent; above && above !== run; above = above.parent) this.usuallyOpen[above.index] = 1;
    }
    for (const span of inside) {
      const inOpenPhase = span.kind === 'provider' && (span.parent === run || this.usuallyOpen[span.parent?.index ?? 0]);
      if (inOpenPhase || (span.kind === 'phase' && notable.length === 0)) this.usuallyOpen[span.index] = 1;
    }
  }

  /**
   * Returns the resources of the path in the phases where they took much of a
   * run, or else its last there. A run that is off the path has its longest.
   * @param {Span} run
   * @param {Span[]} inside its descendants
   */
  mainResources(run, inside) {
    const steps = this.path.filter((step) => step.span.kind === 'resource' && run.holds(step.span));
    if (steps.length === 0) {
      const resources = inside.filter((s) => s.kind === 'resource');
      return resources.length > 0 ? [longestOf(resources)] : [];
    }
    const main = this.childrenOf(run)
      .map((top) => steps.filter((step) => top.holds(step.span)))
      .filter((held) => held.reduce((sum, step) => sum + step.end - step.start, 0) >= NOTABLE_SHARE * run.duration);
    return (main.length > 0 ? main.flat() : steps.slice(-1)).map((step) => step.span);
  }

  /** @param {Span} span */
  childrenOf(span) {
    const children = [];
    for (let i = span.index + 1; i < span.after; i = this.spans[i].after) children.push(this.spans[i]);
    return children;
  }

  /** @param {string | null | undefined} id */
  find(id) {
    return id ? this.spans.find((s) => s.id === id) : undefined;
  }

  /** Counts the API calls of a resource or a request, and those that are a guess or in a request that is. @param {Span} span */
  callsOf(span) {
    const calls = span.kind === 'resource' || span.kind === 'rpc' ? this.spans.slice(span.index + 1, span.after).filter((s) => s.kind === 'http') : [];
    const guessed = calls.filter((call) => call.is('guess') || (call.parent !== span && call.parent?.is('guess')));
    return { all: calls.length, guessed: guessed.length };
  }
}

/** @param {Span[]} spans one at least */
function longestOf(spans) {
  return spans.reduce((a, b) => (b.duration > a.duration ? b : a));
}
