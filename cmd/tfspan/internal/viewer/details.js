// Says what is known of the selected span.

/** What each value of tfspan.match.evidence says of a span and its parent. @type {Map<string | undefined, string>} */
const EVIDENCE = new Map([
  ['request_id', 'its lines carry that request’s id'],
  ['identity', 'it concerns the same object'],
  ['elimination', 'nothing else can have made it'],
  ['fit', 'its times, kind of object or name fit best there'],
]);

/**
 * Puts a span's tfspan.match attributes into words, and takes them out of attrs.
 * @param {Span} span
 * @param {Map<string, string>} attrs
 * @returns {[string, string][]}
 */
function describeMatch(span, attrs) {
  const [evidence, parentGuessed, responseGuessed] = ['evidence', 'parent_guessed', 'response_guessed'].map((name) => {
    const value = attrs.get(`tfspan.match.${name}`);
    attrs.delete(`tfspan.match.${name}`);
    return value;
  });
  const reason = EVIDENCE.get(evidence) ?? evidence;
  const guessed = parentGuessed || (span.is('guess') && !responseGuessed);
  /** @type {[string, string][]} */
  const fields = [];
  const { parent } = span;
  if (reason && parent?.kind !== 'provider') {
    fields.push(['made for', `${parent?.name} (${guessed ? 'a guess' : 'certain'}: ${reason})`]);
  } else if (guessed) {
    // With no attribute to say which, the guess may be of a call's response, or of a request's calls.
    const other = parentGuessed ? '' : { http: ' or its response', rpc: ' or its calls' }[span.kind];
    fields.push(['match', `a guess: the log does not prove its place${other ?? ''}`]);
  }
  if (responseGuessed) fields.push(['response', 'a guess: its status and its end may be another call’s']);
  const request = span.kind === 'http' && parent?.kind === 'rpc' ? parent : span;
  const forResource = request.kind === 'http' || (request.kind === 'rpc' && view.tree.attrsOf(request).has('terraform.resource.type'));
  if (forResource && request.parent?.kind === 'provider') {
    fields.push(['resource', 'none that the log shows']);
  } else if (request !== span && request.is('guess') && request.parent?.kind === 'resource') {
    fields.push(['resource', `${request.parent.name} (a guess: the log does not prove that the request was for it)`]);
  }
  return fields;
}

/** @param {Span} span @returns {[string, string][]} */
function describePath(span) {
  const time = view.tree.path.reduce((sum, step) => (step.span === span ? sum + step.end - step.start : sum), 0);
  const whose = span.kind === 'phase' || span.kind === 'run' ? ' of its own' : '';
  return span.is('critical') ? [['on the run’s path', `for ${formatDuration(time)}${whose}`]] : [];
}

/** @param {Span} span */
function describe(span) {
  const { spans } = view.tree;
  const attrs = view.tree.attrsOf(span);
  /** @type {[string, string | Node][]} */
  const fields = [
    ['kind', span.kind],
    ['duration', formatDuration(span.duration)],
    ...describePath(span),
    ['starts at', formatInstant(Math.round(span.start / 1000) * 1000)],
    ['log line', String(span.line)],
    ['timing', span.is('unfinished') ? 'unfinished: it never ended' : span.is('inferred') ? 'inferred from nearby lines' : 'logged'],
    ['service', span.service],
    ...describeMatch(span, attrs),
    ...attrs,
  ];
  for (const link of span.links) fields.push(['depends on', linkButton(spans[link].name, () => jumpTo(spans[link]))]);
  return [
    element('h2', '', span.name, linkButton('Close', () => select(undefined))),
    element('p', 'error', span.error),
    element('dl', '', ...fields.map(([key, value]) => element('div', '', element('dt', '', key), element('dd', '', value)))),
  ];
}

/** @param {string} text @param {() => void} action */
function linkButton(text, action) {
  const button = element('button', 'link', text);
  button.addEventListener('click', action);
  return button;
}
