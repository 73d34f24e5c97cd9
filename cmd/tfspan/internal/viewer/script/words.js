// Figures as package words writes them. Times are microseconds.

/**
 * Formats a length to about three figures: 85ms, 2.34s, 45.7s, 3m07s, 1h02m.
 * @param {number} micros
 */
function formatDuration(micros) {
  // toFixed alone would round 1.005 down, since its binary form is just below.
  const [millis, hundredths, tenths, seconds, minutes] = [1e3, 1e4, 1e5, 1e6, 6e7].map((unit) => Math.round(micros / unit));
  if (micros < 1000) return micros === 0 ? '0s' : '<1ms';
  if (millis < 1000) return `${millis}ms`;
  if (hundredths < 1000) return `${(hundredths / 100).toFixed(2)}s`;
  if (tenths < 600) return `${(tenths / 10).toFixed(1)}s`;
  const [count, large, small] = seconds < 3600 ? [seconds, 'm', 's'] : [minutes, 'h', 'm'];
  return `${Math.floor(count / 60)}${large}${String(count % 60).padStart(2, '0')}${small}`;
}

/**
 * Formats a point on the axis exactly, in the units of a length: 0s, 12.25s, 2m06s, 1h02m, 1h02m03.5s.
 * @param {number} micros
 */
function formatInstant(micros) {
  const [hours, minutes, seconds] = [Math.floor(micros / 3.6e9), Math.floor(micros / 6e7) % 60, (micros % 6e7) / 1e6];
  /** @param {number} n */
  const padded = (n) => (n < 10 ? `0${n}` : `${n}`);
  if (hours) return `${hours}h${padded(minutes)}m${seconds ? `${padded(seconds)}s` : ''}`;
  return minutes ? `${minutes}m${padded(seconds)}s` : `${seconds}s`;
}

/** Formats "1 call" or "3,626 calls". @param {number} n @param {string} noun */
function formatCount(n, noun) {
  return `${n.toLocaleString('en')} ${noun}${n === 1 ? '' : noun.endsWith('s') ? 'es' : 's'}`;
}
