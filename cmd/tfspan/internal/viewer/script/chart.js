// Draws a run's load above the waterfall and on its axis, and reads it out in words.

/** The height in pixels below which something in progress would not be seen. */
const MIN_HEIGHT = 1.5;

/** Formats a mean number of things: 3, 0.4, 12. @param {number} level */
function formatLevel(level) {
  return level > 0 && level < 0.05 ? '<0.1' : level.toLocaleString('en', { maximumFractionDigits: level < 10 ? 1 : 0 });
}

/** @param {View} view */
function drawChart({ tree, axis, cursor }) {
  // The two share an axis only if the chart leaves room for the waterfall's scroll bar.
  byId('chart').style.paddingRight = `${scroller.offsetWidth - scroller.clientWidth}px`;
  if (plot.clientWidth === 0) return;
  drawBands(tree, axis, plot.clientWidth, plot.clientHeight);
  drawReadout(tree, axis, cursor);
}

/** Returns the marks for a count of slots that rests on inferred times, and for a queue that may have held more. @param {Tree} tree */
function doubtsOf({ load, root }) {
  const { resources, inferred, queuesLogged } = load.facts;
  return { about: inferred > 0 ? '≈ ' : '', atLeast: queuesLogged < resources || root.is('unfinished') ? '≥ ' : '' };
}

/** Draws the parts of the chart that set its height, and says what the log does not show. */
const drawChartFrame = whenChanged((/** @type {Tree} */ tree) => {
  const { parallelism, resources, inferred, queuesLogged, unreliable } = tree.load.facts;
  byId('chart').className = resources === 0 ? 'no-slots' : queuesLogged === 0 ? 'no-queue' : '';
  // Otherwise the queue of a log that is cut off would seem to have run out.
  byId('queue-note').hidden = queuesLogged === 0 || !tree.root.is('unfinished');
  byId('limit').hidden = byId('limit-key').hidden = parallelism === 0 || resources === 0;
  byId('slots-line').title = inferred > 0 ? `The start or end of ${inferred} of ${formatCount(resources, 'resource')} is inferred.` : '';
  byId('queue-line').title =
    queuesLogged === 0 ? 'Waits for a slot are shown by a TRACE log of Terraform 0.15 or later.' : doubtsOf(tree).atLeast && 'The log does not show every wait for a slot.';
  byId('notice').hidden = unreliable === 0;
  byId('notice').textContent = tree.lanes.length > 0
    ? `Times are unreliable in ${formatCount(unreliable, 'run')}, whose log’s clock jumps. The chart and the bars may be wrong there.`
    : 'Times are unreliable: the log’s clock jumps in a way that could not be repaired. The chart and the bars show what happened, but not when or for how long.';
});

const drawBands = whenChanged(
  /** @param {Tree} tree @param {Axis} axis @param {number} width @param {number} _height */
  (tree, { from, to, length }, width, _height) => {
    const { load } = tree;
    const { parallelism } = load.facts;
    const columns = Array.from({ length: width }, (_, x) => load.means(from + (length * x) / width, from + (length * (x + 1)) / width));
    const queued = load.peak('queue', from, to);
    // Going by pixels, a slot that is logged as taken just before it is freed does not set the scale.
    const slots = Math.max(1, parallelism, ...columns.map((means) => load.total('slots', means)));
    drawBand(load, 'queue', columns, Math.max(1, queued, parallelism));
    drawBand(load, 'slots', columns, slots);
    drawBand(load, 'outside', columns, 1);
    byId('queue-peak').textContent = queued > 0 ? `peak ${doubtsOf(tree).atLeast}${formatLevel(queued)}` : '';
    byId('limit').style.bottom = `${(parallelism / slots) * 100}%`;
  },
);

/**
 * Stacks a band's series, each as one element that is clipped to its shape.
 * @param {Load} load
 * @param {Band} band
 * @param {number[][]} columns the means in each pixel
 * @param {number} top the level at the top of the band
 */
function drawBand(load, band, columns, top) {
  const holder = byId(`${band}-areas`);
  const height = holder.clientHeight;
  const stacked = new Float64Array(columns.length);
  const areas = load.series.flatMap((series, i) => {
    if (series.band !== band || !columns.some((means) => means[i] > 0)) return [];
    let [path, last] = [`M0 ${height}`, height];
    columns.forEach((means, x) => {
      const level = (stacked[x] += means[i]);
      const y = Math.round(10 * (height - Math.max((level / top) * height, Math.min(level, 1) * MIN_HEIGHT))) / 10;
      if (y !== last) path += `H${x}V${y}`;
      last = y;
    });
    const area = element('i', 'area');
    area.dataset.tone = series.tone || band;
    area.style.clipPath = `path("${path}H${columns.length}V${height}Z")`;
    return [area];
  });
  // Each shape reaches down to the axis, so the lower ones go in front.
  holder.replaceChildren(...areas.reverse());
}

const drawReadout = whenChanged(
  /** @param {Tree} tree @param {Axis} axis @param {number | undefined} at the time to read out; with none, the mean of the view */
  (tree, axis, at) => {
    const [{ load }, { about, atLeast }] = [tree, doubtsOf(tree)];
    const { parallelism, resources, queuesLogged } = load.facts;
    byId('cursor').hidden = at === undefined;
    if (at !== undefined) byId('cursor').style.left = `${axis.percent(at)}%`;

    const means = load.means(at ?? axis.from, at ?? axis.to);
    const grain = 10 ** Math.max(0, Math.floor(Math.log10(axis.length / 100)));
    const mean = axis.isZoomed ? 'mean in view' : `${tree.root.kind}’s mean`;
    const moment = at === undefined ? mean : `at ${formatInstant(Math.round(at / grain) * grain)}`;
    const queue = queuesLogged > 0 ? atLeast + formatLevel(load.total('queue', means)) : 'not logged';
    const slots = resources > 0 ? about + formatLevel(load.total('slots', means)) + (parallelism > 0 ? ` of ${parallelism}` : '') : 'not logged';
    const [doing, outside] = /** @type {Band[]} */ (['slots', 'outside']).map((band) => load.partsOf(band, means).sort((a, b) => b.level - a.level));
    byId('moment').textContent = moment;
    byId('queue-level').textContent = queue;
    byId('slots-level').textContent = slots;
    byId('slots-parts').replaceChildren(...doing.map((part) => legendEntry(part.tone, `${part.label} ${formatLevel(part.level)}`)));
    byId('outside-parts').replaceChildren(...outside.map((part) => legendEntry(part.tone, part.label)));

    plot.ariaValueNow = String(Math.round((100 * (at ?? axis.from)) / axis.whole));
    plot.ariaValueText = [
      `${moment}: slots in use ${slots}`,
      ...doing.map((part) => `${part.label} ${formatLevel(part.level)}`),
      ...outside.map((part) => `outside resources: ${part.label}`),
      `queued ${queue}`,
    ].join(', ');
  },
);

/** @param {string} tone @param {string} text */
function legendEntry(tone, text) {
  const swatch = element('i', 'swatch');
  swatch.dataset.tone = tone;
  return element('span', '', swatch, text);
}
