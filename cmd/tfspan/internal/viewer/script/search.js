// Finds the spans that a search and a filter ask for.

/** The shortest start of a tag that finds it, as "fail" finds "failed". */
const MIN_TAG_START = 4;

/** What a search or a filter has found. */
class Found {
  /** @param {Tree} tree @param {Span[]} spans in the tree's order */
  constructor(tree, spans) {
    this.spans = spans;
    this.matches = new Set(spans);
    /** Whether each span has a match under it. */
    this.above = new Uint8Array(tree.spans.length);
    for (const span of spans) {
      for (let up = span.parent; up && !this.above[up.index]; up = up.parent) this.above[up.index] = 1;
    }
    /**
     * Whether each span may have a row. A match with no other under it can be
     * unfolded in full, but a failed run does not bring in all that went well.
     */
    this.kept = this.above.slice();
    for (const span of spans) if (!this.above[span.index]) this.kept.fill(1, span.index, span.after);
  }
}

/**
 * Finds the spans of one sort that have every word of a query. In a group, all
 * but one of the words may be in the unit's name. With neither it returns nothing.
 * @param {Tree} tree
 * @param {string} query
 * @param {Sort} sort
 */
function findSpans(tree, query, sort) {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  if (words.length === 0 && !sort) return undefined;
  const texts = words.length > 0 ? tree.texts.map((text) => text.toLowerCase()) : [];
  const tests = words.map((word) => testFor(word, texts));
  // A whole label of the summary, such as "API latency", finds what is counted under it.
  const tone = Object.keys(tree.labels).find((name) => tree.labels[name].toLowerCase() === words.join(' '));

  /** @param {Span} span */
  const hasWords = (span) => {
    if (words.length === 0 || span.tone === tone) return true;
    const unit = words.length > 1 && span.within('unit')?.name.toLowerCase();
    return tests.every((has, i) => has(span) || (unit && unit.includes(words[i]))) && tests.some((has) => has(span));
  };
  /** @param {Span} span */
  const isOfSort = (span) => !sort || (sort === 'wait' ? span.kind === sort : span.is(sort));
  // A lane is not counted among the spans. Its runs have its name in an attribute.
  return new Found(tree, tree.spans.filter((span) => span.kind !== 'unit' && isOfSort(span) && hasWords(span)));
}

/**
 * Returns a test of whether a span's row or details show a word.
 * @param {string} word
 * @param {string[]} texts the tree's, in lower case
 * @returns {(span: Span) => boolean}
 */
function testFor(word, texts) {
  const marked = texts.map((text) => text.includes(word));
  /** @param {string} tag */
  const starts = (tag) => word.length >= MIN_TAG_START && (tag.startsWith(word) || word === `${tag}es`);
  const [isTag, isInferred, isTime] = [Object.keys(FLAGS).some(starts), word === '≈' || starts('inferred'), /^[\d<].*[smh]$/.test(word)];
  return (span) =>
    span.mentions(marked) ||
    span.kind === word ||
    span.id === word ||
    (isTag && span.tags.some(starts)) ||
    (isInferred && span.is('inferred')) ||
    (isTime && formatDuration(span.duration) === word);
}
