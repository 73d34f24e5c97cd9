// Draws a run's load above the waterfall and on its axis, and reads it out in words.

/** The height in pixels below which something in progress would not be seen. */
const MIN_HEIGHT = 1.5;

/** Formats a mean number of things: 3, 0.4, 12. @param {number} level */
function formatLevel(level) {
  return level > 0 && level < 0.05 ? '<0.1' : level.toLocaleString('en', { maximumFractionDigits: level < 10 ? 1 : 0 });
}

class Chart {
  /** @param {PackedLoad} packed @param {Waterfall} axis */
  constructor(packed, axis) {
    this.load = new Load(packed);
    this.axis = axis;
    this.parallelism = packed.parallelism;
    /** @type {number | undefined} the time that is read out; with none, the mean of the view is */
    this.cursor = undefined;
    this.drawn = '';

    const { resources, inferred, queuesLogged } = packed;
    this.hasSlots = resources > 0;
    this.hasQueue = queuesLogged > 0;
    /** What marks a count of slots as resting on inferred times. */
    this.about = inferred > 0 ? '≈ ' : '';
    /** What marks a queue that may have held more than the log shows. */
    this.atLeast = queuesLogged < resources || axis.tree.root.is('unfinished') ? '≥ ' : '';
    // Otherwise the queue of a log that is cut off would seem to have run out.
    byId('queue-note').hidden = !this.hasQueue || !axis.tree.root.is('unfinished');
    byId('chart').classList.toggle('no-slots', !this.hasSlots);
    byId('chart').classList.toggle('no-queue', !this.hasQueue);
    byId('limit').hidden = byId('limit-key').hidden = this.parallelism === 0 || !this.hasSlots;
    byId('slots-line').title = inferred > 0 ? `The start or end of ${inferred} of ${resources} resources is inferred.` : '';
    byId('queue-line').title = !this.hasQueue ? 'Waits for a slot are shown by a TRACE log of Terraform 0.15 or later.' : this.atLeast && 'The log does not show every wait for a slot.';
  }

  /** Draws again if the view or the window has changed. */
  draw() {
    const { from, length, scroller } = this.axis;
    // The two share an axis only if the chart leaves room for the waterfall's scroll bar.
    byId('chart').style.paddingRight = `${scroller.offsetWidth - scroller.clientWidth}px`;
    const { clientWidth: width, clientHeight: height } = byId('plot');
    const state = [from, length, width, height].join();
    if (state === this.drawn || width === 0) return;
    this.drawn = state;

    const columns = Array.from({ length: width }, (_, x) => this.load.means(from + (length * x) / width, from + (length * (x + 1)) / width));
    const queued = this.load.peak('queue', from, from + length);
    // Going by pixels, a slot that is logged as taken just before it is freed does not set the scale.
    const slots = Math.max(1, this.parallelism, ...columns.map((means) => this.load.total('slots', means)));
    this.drawBand('queue', columns, Math.max(1, queued, this.parallelism));
    this.drawBand('slots', columns, slots);
    this.drawBand('outside', columns, 1);

    byId('queue-peak').textContent = queued > 0 ? `peak ${this.atLeast}${formatLevel(queued)}` : '';
    byId('limit').style.bottom = `${(this.parallelism / slots) * 100}%`;
    this.point(this.cursor);
  }

  /**
   * Stacks a band's series, each as one element that is clipped to its shape.
   * @param {Band} band
   * @param {number[][]} columns the means in each pixel
   * @param {number} top the level at the top of the band
   */
  drawBand(band, columns, top) {
    const holder = byId(`${band}-areas`);
    const height = holder.clientHeight;
    const stacked = new Float64Array(columns.length);
    const areas = this.load.series.flatMap((series, i) => {
      if (series.band !== band || !columns.some((means) => means[i] > 0)) return [];
      let [path, last] = [`M0 ${height}`, height];
      columns.forEach((means, x) => {
        const level = (stacked[x] += means[i]);
        const y = Math.round(10 * (height - Math.max((level / top) * height, Math.min(level, 1) * MIN_HEIGHT))) / 10;
        if (y !== last) path += `H${x}V${(last = y)}`;
      });
      const area = element('i', 'area');
      area.dataset.tone = series.tone || band;
      area.style.clipPath = `path("${path}H${columns.length}V${height}Z")`;
      return [area];
    });
    // Each shape reaches down to the axis, so the lower ones go in front.
    holder.replaceChildren(...areas.reverse());
  }

  /** Puts the cursor at a time, or takes it away. @param {number | undefined} time */
  point(time) {
    const { from, length, tree } = this.axis;
    const at = (this.cursor = time !== undefined && time >= from && time <= from + length ? time : undefined);
    byId('cursor').hidden = at === undefined;
    if (at !== undefined) byId('cursor').style.left = `${this.axis.percent(at)}%`;

    const means = at === undefined ? this.load.means(from, from + length) : this.load.means(at, at);
    const grain = 10 ** Math.max(0, Math.floor(Math.log10(length / 100)));
    const moment = at === undefined ? (length < tree.root.duration ? 'mean in view' : 'run’s mean') : `at ${formatInstant(Math.round(at / grain) * grain)}`;
    const queue = this.hasQueue ? this.atLeast + formatLevel(this.load.total('queue', means)) : 'not logged';
    const limit = this.parallelism > 0 ? ` of ${this.parallelism}` : '';
    const slots = this.hasSlots ? this.about + formatLevel(this.load.total('slots', means)) + limit : 'not logged';
    const [doing, outside] = /** @type {Band[]} */ (['slots', 'outside']).map((band) => this.load.partsOf(band, means).sort((a, b) => b.level - a.level));
    byId('moment').textContent = moment;
    byId('queue-level').textContent = queue;
    byId('slots-level').textContent = slots;
    byId('slots-parts').replaceChildren(...doing.map((part) => legendEntry(part.tone, `${part.label} ${formatLevel(part.level)}`)));
    byId('outside-parts').replaceChildren(...outside.map((part) => legendEntry(part.tone, part.label)));

    const parts = [...doing.map((part) => `${part.label} ${formatLevel(part.level)}`), ...outside.map((part) => `outside resources: ${part.label}`)];
    byId('plot').ariaValueNow = String(Math.round((100 * (at ?? from)) / tree.root.duration));
    byId('plot').ariaValueText = [`${moment}: slots in use ${slots}`, ...parts, `queued ${queue}`].join(', ');
  }

  /** Moves the cursor, and the view with it at the edge. @param {number} views how far, in widths of the view */
  step(views) {
    const { axis } = this;
    const time = Math.max(0, Math.min(axis.tree.root.duration, (this.cursor ?? axis.from) + views * axis.length));
    axis.setView(Math.min(time, Math.max(axis.from, time - axis.length)), axis.length);
    this.point(Math.min(time, axis.from + axis.length));
  }
}

/** @param {string} tone @param {string} text */
function legendEntry(tone, text) {
  const swatch = element('i', 'swatch');
  swatch.dataset.tone = tone;
  return element('span', '', swatch, text);
}
