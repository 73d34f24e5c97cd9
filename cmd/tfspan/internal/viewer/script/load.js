// How many things were in progress at each time of a run. Times are
// microseconds from its start.

/**
 * A run over time as chart.go packs it: stretches that follow one another, and
 * for each series its mean level in each stretch, in hundredths. The last four
 * count the resources, those with inferred times, those with a logged wait, and
 * the runs whose times are unreliable.
 * @typedef {'queue' | 'slots' | 'outside'} Band
 * @typedef {{band: Band, tone: string, label: string, levels: number[]}} Series
 * @typedef {{parallelism: number, lengths: number[], series: Series[] | null,
 *   resources: number, inferred: number, queuesLogged: number, unreliable: number}} PackedLoad
 */

class Load {
  /** @param {PackedLoad} packed */
  constructor({ lengths, series, ...facts }) {
    this.facts = facts;
    /** When each stretch starts, and then when the last ends. */
    this.times = runningTotals(lengths);
    /** Each series with the area under it up to each of the times. The largest comes first. */
    this.series = (series ?? [])
      .map((s) => ({ ...s, areas: runningTotals(lengths.map((length, i) => length * s.levels[i])) }))
      .sort((a, b) => b.areas[lengths.length] - a.areas[lengths.length]);
  }

  /** Returns the index of the stretch that holds a time. @param {number} time */
  stretchAt(time) {
    let [low, high] = [0, this.times.length - 2];
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      if (this.times[middle] <= time) low = middle;
      else high = middle - 1;
    }
    return low;
  }

  /**
   * Returns the mean level of each series between two times, or its level at one.
   * @param {number} from
   * @param {number} to
   */
  means(from, to) {
    const [first, last] = [this.stretchAt(from), this.stretchAt(to)];
    return this.series.map(({ levels, areas }) => {
      if (first === last) return levels[first] / 100;
      const ends = levels[first] * (this.times[first + 1] - from) + levels[last] * (to - this.times[last]);
      return (areas[last] - areas[first + 1] + ends) / (to - from) / 100;
    });
  }

  /** Returns a band's highest level between two times. @param {Band} band @param {number} from @param {number} to */
  peak(band, from, to) {
    const series = this.series.filter((s) => s.band === band);
    let most = 0;
    for (let i = this.stretchAt(from); this.times[i] < to && i < this.times.length - 1; i++) {
      most = Math.max(most, series.reduce((sum, s) => sum + s.levels[i], 0));
    }
    return most / 100;
  }

  /**
   * Pairs the series of one band with their levels, leaving out those at zero.
   * @param {Band} band
   * @param {number[]} means
   */
  partsOf(band, means) {
    return this.series.flatMap((s, i) => (s.band === band && means[i] > 0 ? [{ tone: s.tone, label: s.label, level: means[i] }] : []));
  }

  /** @param {Band} band @param {number[]} means */
  total(band, means) {
    return this.series.reduce((sum, s, i) => (s.band === band ? sum + means[i] : sum), 0);
  }
}

/** @param {number[]} numbers */
function runningTotals(numbers) {
  const totals = new Float64Array(numbers.length + 1);
  for (let i = 0; i < numbers.length; i++) totals[i + 1] = totals[i] + numbers[i];
  return totals;
}
