// Which spans have a row.

/**
 * What the reader has folded and unfolded: first everything, if all is not null, and then spans by id.
 * @typedef {{all: boolean | null, spans: Record<string, boolean>}} Folds
 */

/** @type {Folds} */
const USUAL_FOLDS = { all: null, spans: {} };

class Outline {
  /**
   * @param {Tree} tree
   * @param {Found | undefined} found
   * @param {Folds} folds
   * @param {Span | undefined} guest a span that is kept although it was not found
   */
  constructor(tree, found, folds, guest) {
    this.tree = tree;
    this.found = found;
    this.folds = folds;
    this.guest = guest;
    /** @type {Span[]} */
    this.rows = [];
    for (let i = 0; i < tree.spans.length; ) {
      const span = tree.spans[i];
      const kept = this.keeps(span);
      if (kept) this.rows.push(span);
      i = kept && this.isOpen(span) ? i + 1 : span.after;
    }
  }

  /** Reports whether a span has a row once those above it are unfolded. @param {Span} span */
  keeps(span) {
    const { found, guest } = this;
    return !found || found.kept[span.index] === 1 || (guest !== undefined && (span.holds(guest) || guest.holds(span)));
  }

  /** @param {Span} span */
  isOpen(span) {
    return span.hasChildren && (this.folds.spans[span.id] ?? this.startsOpen(span));
  }

  /** @param {Span} span */
  startsOpen(span) {
    const { tree, found, folds } = this;
    // A resource usually has one request that matters, so it opens with it.
    if (span.parent?.kind === 'resource' && !found?.matches.has(span)) return true;
    if (folds.all !== null) return folds.all || span === tree.root;
    return (found?.above ?? tree.usuallyOpen)[span.index] === 1;
  }
}
