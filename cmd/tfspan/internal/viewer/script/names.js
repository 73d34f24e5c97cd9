// Shortens a name to its room, keeping the parts that tell it from its neighbours.

/** The length above which a part of a name is split into words. */
const LONG_PART = 20;

/**
 * Splits a name where it may be cut: module|.app|[2]|.aws_iam_role|.task, GET| |/topics|/{name}.
 * @param {string} name
 */
function partsOf(name) {
  return name.split(/(?=[./[ ])/).flatMap((part) => (part.length > LONG_PART ? (part.match(/.[^-_:A-Z]{0,11}/gu) ?? []) : part));
}

/** How often the names of some spans have each part. */
class Census {
  /** @param {Span[]} spans */
  constructor(spans) {
    /** @type {Map<string, number>} how many of the spans have each name */
    this.names = new Map();
    for (const { name } of spans) this.names.set(name, (this.names.get(name) ?? 0) + 1);
    /** @type {Map<string, number>} how many distinct names have each part */
    this.parts = new Map();
    for (const name of this.names.keys()) {
      for (const part of new Set(partsOf(name))) this.parts.set(part, this.count(part) + 1);
    }
  }

  /** @param {string} part */
  count(part) {
    return this.parts.get(part) ?? 0;
  }
}

/** @type {WeakMap<Span, Map<string, Census>>} */
const censuses = new WeakMap();

/** Returns the census of a span's children or, given a kind, of all its descendants of that kind. @param {Tree} tree @param {Span} holder */
function censusOf(tree, holder, kind = '') {
  const known = censuses.get(holder) ?? new Map();
  if (!known.has(kind)) {
    const spans = kind ? tree.spans.slice(holder.index, holder.after).filter((s) => s.kind === kind) : tree.childrenOf(holder);
    censuses.set(holder, known.set(kind, new Census(spans)));
  }
  return /** @type {Census} */ (known.get(kind));
}

/** Reports whether a sibling has a span's name. @param {Tree} tree @param {Span} span */
function hasNamesake(tree, span) {
  return span.parent !== undefined && censusOf(tree, span.parent).names.get(span.name) !== 1;
}

/**
 * Leaves parts out of a span's name until it fits. Placeholders go first, then
 * what most of its siblings share, then what most of its kind in the run share.
 * A call's method goes last.
 * @param {Tree} tree
 * @param {Span} span
 * @param {(text: string) => boolean} fits
 */
function shorten(tree, span, fits) {
  if (fits(span.name)) return span.name;
  const parts = partsOf(span.name);
  const [siblings, kin] = [censusOf(tree, span.parent ?? span), censusOf(tree, span.within('run') ?? tree.root, span.kind)];
  /** @param {string} part @param {number} i */
  const rank = (part, i) => (/^.\{\w+\}$/.test(part) ? 1 : span.kind === 'http' && i === 0 && /^[A-Z]+$/.test(part) && span.name[part.length] === ' ' ? -1 : 0);
  const order = parts
    .map((part, i) => ({ i, rank: rank(part, i), siblings: siblings.count(part), kin: kin.count(part) }))
    .sort((a, b) => b.rank - a.rank || b.siblings - a.siblings || b.kin - a.kin || a.i - b.i);

  const kept = parts.map(() => true);
  const text = () => parts.map((part, i) => (kept[i] ? (kept[i - 1] === false ? part.replace(/^[. _-]/, '') : part) : kept[i - 1] === false ? '' : '…')).join('');
  const dropped = [];
  for (const { i } of order.slice(0, order.at(-1)?.rank === -1 ? -2 : -1)) {
    kept[i] = false;
    dropped.unshift(i);
    if (fits(text())) break;
  }
  // Leaving out a long part can make room for short ones that went before it.
  for (const i of dropped) {
    kept[i] = kept[i - 1] || kept[i + 1];
    kept[i] &&= fits(text());
  }
  return text();
}
