// Says what is known of the selected span.

/** What each value of tfspan.match.evidence says of a span and its parent. @type {Map<string | undefined, string>} */
const EVIDENCE = new Map([
  ['request_id', 'its lines carry that request’s id'],
  ['identity', 'it concerns the same object'],
  ['elimination', 'nothing else can have made it'],
  ['fit', 'its times, kind of object or name fit best there'],
]);

/** The most links that a trace keeps for a resource: maxLinks in package tree. */
const MAX_LINKS = 32;

/** @typedef {[name: string, ...value: (string | Node)[]]} Field */

const drawDetails = whenChanged(
  /** @param {Tree} tree @param {Span | undefined} span @param {string} id of the span that is asked for */
  (tree, span, id) => {
    const body = byId('details-body');
    byId('details-name').textContent = byId('details-name').title = span?.name ?? 'No span is selected';
    byId('zoom-span').hidden = byId('copy-link').hidden = !span;
    body.scrollTop = 0;
    if (!span) {
      body.replaceChildren(element('p', 'note', id ? 'The link names a span that this run does not have.' : 'Select a row to see what the log says of it.'));
      return;
    }
    const fields = fieldsOf(tree, span).map(([name, ...value]) => element('div', '', element('dt', '', name), element('dd', '', ...value)));
    body.replaceChildren(element('p', 'full-name', span.name), element('p', 'error', span.error), element('p', '', span.remarks?.cause ?? ''), element('dl', '', ...fields));
  },
);

/** @param {Tree} tree @param {Span} span @returns {Field[]} */
function fieldsOf(tree, span) {
  const { attrs, remarks } = span;
  const [lane, isLane] = [span.within('unit'), span.kind === 'unit'];
  const { all, guessed } = tree.callsOf(span);
  /** @type {(Field | false | undefined | '' | 0)[]} */
  const fields = [
    ['kind', span.kind],
    ...describeResource(span),
    lane && !isLane && ['unit', linkTo(lane)],
    isLane ? ['in progress for', span.time] : ['duration', span.time],
    remarks?.starting && span.kind === 'provider' && ['starting', `${formatDuration(remarks.starting)}, from its launch to its first logged work, counted as ${tree.labels.plugins}`],
    describePath(tree, span),
    ['starts at', formatInstant(Math.round(span.start / 1000) * 1000)],
    !isLane && ['log line', String(span.line)],
    !isLane && ['timing', span.is('unfinished') ? 'unfinished: it never ended' : span.is('inferred') ? 'inferred from nearby lines' : 'logged'],
    !isLane && ['service', span.service],
    all > 0 && ['API calls', all.toLocaleString('en') + (guessed > 0 ? `, with ${formatCount(guessed, 'guess')} among them` : '')],
    ...describeMatch(span, attrs),
    ...[...attrs].filter(([key]) => !key.startsWith('tfspan.match.')),
    ...span.links.map((link) => /** @type {Field} */ (['depends on', linkTo(tree.spans[link])])),
    !isLane && span.links.length >= MAX_LINKS && ['and perhaps more', `a trace keeps the ${MAX_LINKS} dependencies that ended last`],
  ];
  return fields.filter((field) => Array.isArray(field));
}

/** Names the resource that a request, a call or a wait was for. @param {Span} span @returns {Field[]} */
function describeResource(span) {
  const [resource, request] = [span.parent?.within('resource'), span.within('rpc')];
  if (resource) {
    const doubt = request !== span && request?.is('guess') ? 'the log does not prove that the request was for it' : isParentGuessed(span) && 'the log does not prove it';
    return [['resource', linkTo(resource), doubt ? ` (a guess: ${doubt})` : '']];
  }
  const needsOne = request ? request.attrs.has('terraform.resource.type') : span.kind === 'http';
  return needsOne ? [['resource', 'none that the log shows']] : [];
}

/** A trace of an older release does not say what the guess is, so it may be the parent. @param {Span} span */
function isParentGuessed(span) {
  const { attrs } = span;
  return attrs.has('tfspan.match.parent_guessed') || (span.is('guess') && !attrs.has('tfspan.match.response_guessed'));
}

/** Puts a span's tfspan.match attributes into words. @param {Span} span @param {Map<string, string>} attrs @returns {Field[]} */
function describeMatch(span, attrs) {
  const evidence = attrs.get('tfspan.match.evidence');
  const [reason, guessed] = [EVIDENCE.get(evidence) ?? evidence, isParentGuessed(span)];
  /** @type {Field[]} */
  const fields = [];
  if (reason && span.parent?.kind !== 'provider') {
    fields.push(['made for', `${span.parent?.name} (${guessed ? 'a guess' : 'certain'}: ${reason})`]);
  } else if (guessed) {
    // With no attribute to say which, the guess may be of a call's response, or of a request's calls.
    const other = attrs.has('tfspan.match.parent_guessed') ? '' : { http: ' or its response', rpc: ' or its calls' }[span.kind];
    fields.push(['match', `a guess: the log does not prove its place${other ?? ''}`]);
  }
  if (attrs.has('tfspan.match.response_guessed')) fields.push(['response', 'a guess: its status and its end may be another call’s']);
  return fields;
}

/** @param {Tree} tree @param {Span} span @returns {Field | false} */
function describePath(tree, span) {
  const isWhole = span.kind === 'unit' || (span.kind === 'run' && span !== tree.root);
  const steps = tree.path.filter((step) => (isWhole ? span.holds(step.span) : step.span === span));
  const time = steps.reduce((sum, step) => sum + step.end - step.start, 0);
  const whose = !isWhole && ['phase', 'run', 'group'].includes(span.kind) ? ' of its own' : '';
  return span.is('critical') && [`on the ${tree.root.kind}’s path`, `for ${formatDuration(time)}${whose}`];
}

/** Returns a button that leads to a span, as those of the summary do. @param {Span} span */
function linkTo(span) {
  const button = element('button', 'link', span.name);
  button.dataset.span = span.id;
  return button;
}
