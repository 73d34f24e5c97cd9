// The stretch of time that is in view. Times are microseconds.

/** The narrowest view. */
const MIN_VIEW = 1000;

/** The distances between ticks: 100µs to 5s, then by the clock. */
const TICK_STEPS = [
  ...[1e2, 1e3, 1e4, 1e5, 1e6].flatMap((unit) => [unit, 2 * unit, 5 * unit]),
  ...[10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21600, 86400].map((seconds) => seconds * 1e6),
];

/** @typedef {{from: number, length: number}} Zoom a length of zero is the whole run */

/** @type {Zoom} */
const WHOLE_RUN = { from: 0, length: 0 };

/** Its methods return a zoom that may be out of bounds, which a new Axis brings back in. */
class Axis {
  /** @param {number} whole the run's length @param {number} from @param {number} length */
  constructor(whole, from, length) {
    this.whole = whole;
    this.length = Math.min(whole, Math.max(MIN_VIEW, Math.round(length || whole)));
    this.from = clamp(Math.round(from), 0, whole - this.length);
    this.to = this.from + this.length;
    this.isZoomed = this.length < whole;
  }

  /** @returns {Zoom} */
  get zoom() {
    return this.isZoomed ? { from: this.from, length: this.length } : WHOLE_RUN;
  }

  /** @param {number} time */
  percent(time) {
    return ((time - this.from) / this.length) * 100;
  }

  /** @param {number} time */
  shows(time) {
    return time >= this.from && time <= this.to;
  }

  /** @param {number} factor below 1 to zoom in @param {number} pivot the time that stays put */
  scaled(factor, pivot) {
    const length = clamp(this.length * factor, MIN_VIEW, this.whole);
    return { from: pivot - ((pivot - this.from) * length) / this.length, length };
  }

  /** @param {number} views how far to move, in widths of the view */
  panned(views) {
    return { from: this.from + views * this.length, length: this.length };
  }

  /** Returns a zoom with a span in its middle. @param {Span} span @param {number} [length] */
  static around(span, length = Math.max(MIN_VIEW, span.duration * 1.1)) {
    return { from: span.start + (span.duration - length) / 2, length };
  }

  /** Returns the times of the ticks. @param {number} width in pixels */
  ticks(width) {
    const least = (this.length * 80) / Math.max(width, 80);
    const step = TICK_STEPS.find((s) => s >= least) ?? Math.ceil(least / 3.6e9) * 3.6e9;
    const times = [];
    for (let at = Math.ceil(this.from / step) * step; at < this.to; at += step) times.push(at);
    return times;
  }
}
