// Draws the whole page from a view. Nothing else changes what is on the screen.

/** @param {View} view */
function drawPage(view) {
  drawFrame(view);
  drawToolbar(view);
  drawDetails(view.tree, view.selected, view.state.span);
  drawWaterfall(view);
  drawChart(view);
  keepFocusInSight();
}

/** Draws all that decides how much room the rows have. The selection is no part of it, so selecting moves no row. @param {View} view */
function drawFrame({ state, tree, showsChart }) {
  drawSummary(state.run);
  drawChartFrame(tree);
  document.body.dataset.pane = state.pane;
  byId('chart').hidden = !showsChart;
  byId('show-chart').ariaPressed = String(showsChart);
  byId('details-body').hidden = !state.details;
  byId('show-details').ariaExpanded = String(state.details);
  byId('show-details').textContent = state.details ? 'Close' : 'Details';
  byId('copied').textContent = state.copied;
}

const drawSummary = whenChanged((/** @type {number} */ run) => {
  summaries.forEach((summary, i) => (summary.hidden = i !== run));
  byId('headline').textContent = headlineOf(summaries[run]);
  document.title = `${headlineOf(summaries[run])} · tfspan`;
});

/** @param {HTMLElement} summary */
function headlineOf(summary) {
  return summary.querySelector('h1')?.textContent ?? '';
}

/** @param {View} view */
function drawToolbar({ state, tree, found }) {
  runChoice.selectedIndex = state.run;
  only.value = state.only;
  // Setting it to what it is would move the caret.
  if (search.value !== state.query) search.value = state.query;
  drawStatus(tree, found, state.query, only.selectedOptions[0].text);
}

const drawStatus = whenChanged(
  /** @param {Tree} tree @param {Found | undefined} found @param {string} query @param {string} sort */
  (tree, found, query, sort) => {
    const total = formatCount(tree.spans.length - tree.lanes.length, 'span');
    byId('status').textContent = found ? `${found.spans.length.toLocaleString('en')} of ${total}` : total;
    for (const word of document.querySelectorAll('.whose-path')) word.textContent = tree.lanes.length > 0 ? 'Group’s path' : 'Run’s path';
    byId('empty').hidden = found?.spans.length !== 0;
    const among = only.value ? ` under “${sort}”` : '';
    byId('empty-text').textContent = query.trim() ? `No span${among} matches “${query.trim()}”.` : `There is no span${among}.`;
  },
);

/** Keys go to what has the focus, so it must never rest on something hidden or gone. */
function keepFocusInSight() {
  /** @param {Element | null} part */
  const isInSight = (part) => part !== document.body && part?.checkVisibility({ visibilityProperty: true });
  if (!isInSight(document.activeElement)) (isInSight(scroller) ? scroller : byId('summaries')).focus({ preventScroll: true });
}
