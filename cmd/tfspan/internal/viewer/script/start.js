// Opens the page.

for (const summary of summaries) runChoice.add(new Option(`Run ${summary.dataset.number}: ${headlineOf(summary)}`));
runChoice.hidden = summaries.length < 2;

// The state has the scroll position.
history.scrollRestoration = 'manual';
restore();
window.addEventListener('popstate', restore);
window.addEventListener('pagehide', writePending);
// A browser fills the fields in as it remembers them after the page has loaded.
window.addEventListener('pageshow', () => show(view));
window.addEventListener('resize', () => show(view));
