package main

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/url"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tfspan/tfspan/cmd/tfspan/internal/browsertest"
)

// browsers names the variable that holds each browser's path.
var browsers = []struct{ name, variable string }{{"Chromium", "TFSPAN_TEST_CHROMIUM"}, {"Firefox", "TFSPAN_TEST_FIREFOX"}}

// TestViewInBrowsers starts each browser once, since that takes longer than most scenarios.
func TestViewInBrowsers(t *testing.T) {
	scenarios := []struct {
		name string
		run  func(tab)
	}{
		{"FoldsSearchesAndZooms", foldsSearchesAndZooms},
		{"WritesTimesOneWay", writesTimesOneWay},
		{"KeepsLogTextAsText", keepsLogTextAsText},
		{"OffersRunsAndDrawsOnlyWhatShows", offersRunsAndDrawsOnlyWhatShows},
		{"SaysWhatTiesACallToItsResource", saysWhatTiesACallToItsResource},
		{"OpensOnTheFirstCause", opensOnTheFirstCause},
		{"OpensOnAFailure", opensOnAFailure},
		{"DrawsThePathAndTheQueue", drawsThePathAndTheQueue},
		{"ChartsTheSlots", chartsTheSlots},
		{"ChartSaysWhatTheLogDoesNotShow", chartSaysWhatTheLogDoesNotShow},
		{"AddressHoldsTheView", addressHoldsTheView},
		{"PassesOverABadAddress", passesOverABadAddress},
		{"BackUndoesAJump", backUndoesAJump},
		{"RunMenuFollowsHistory", runMenuFollowsHistory},
		{"FiltersKeepOnlyWhatTheyCount", filtersKeepOnlyWhatTheyCount},
		{"SearchFindsWordsOnTheScreen", searchFindsWordsOnTheScreen},
		{"SaysWhereAListStops", saysWhereAListStops},
		{"KeepsDoubtsInSight", keepsDoubtsInSight},
		{"TellsAnInterruptFromAFailure", tellsAnInterruptFromAFailure},
		{"ShowsWhatPluginStartsCount", showsWhatPluginStartsCount},
		{"KeepsTheTellingPartOfAName", keepsTheTellingPartOfAName},
		{"PansAndPinches", pansAndPinches},
		{"ShowsOnePaneWhereTwoDoNotFit", showsOnePaneWhereTwoDoNotFit},
		{"MovesNothingUnderThePointer", movesNothingUnderThePointer},
		{"KeysOutliveEveryControl", keysOutliveEveryControl},
		{"ShowsUnitsAsLanes", showsUnitsAsLanes},
		{"SaysWhenUnitsAreOrderedByTime", saysWhenUnitsAreOrderedByTime},
	}
	for _, kind := range browsers {
		t.Run(kind.name, func(t *testing.T) {
			t.Parallel()
			browser, pages := startBrowser(t, kind.name, fromEnv(t, kind.variable)), newPages(t)
			for _, scenario := range scenarios {
				t.Run(scenario.name, func(t *testing.T) { scenario.run(newTab(t, browser, pages)) })
			}
		})
	}
}

func startBrowser(t testing.TB, name, path string) browsertest.Browser {
	ctx, stop := context.WithTimeout(context.Background(), 20*time.Minute)
	t.Cleanup(stop)
	start := browsertest.Chromium
	if name == "Firefox" {
		start = func(ctx context.Context, path string) (browsertest.Browser, error) {
			return browsertest.Firefox(ctx, path, t.TempDir())
		}
	}
	browser, err := start(ctx, path)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(browser.Close)
	return browser
}

// pages holds the address of each log's page, which is written once.
type pages struct {
	dir       string
	addresses map[string]string
}

func newPages(t *testing.T) pages { return pages{t.TempDir(), map[string]string{}} }

func (p pages) of(t *testing.T, args ...string) string {
	key := strings.Join(args, " ")
	if p.addresses[key] == "" {
		page := filepath.Join(p.dir, fmt.Sprint(len(p.addresses), ".html"))
		tfspan(append([]string{"view", "-o", page}, args...)...).want(t, 0)
		p.addresses[key] = "file://" + page
	}
	return p.addresses[key]
}

// A tab is a browser in the hands of one test.
type tab struct {
	*testing.T
	browser browsertest.Browser
	pages   pages
}

// newTab fails the test if anything reaches the console before it ends.
func newTab(t *testing.T, browser browsertest.Browser, pages pages) tab {
	b := tab{t, browser, pages}
	b.resize(1400, 1000)
	t.Cleanup(func() {
		if messages, err := browser.Console(); len(messages) > 0 || err != nil {
			t.Errorf("console: %q %v", messages, err)
		}
	})
	return b
}

// openFile opens any page in a Chromium of its own.
func openFile(t *testing.T, chromium, page string) tab {
	b := newTab(t, startBrowser(t, "Chromium", chromium), pages{})
	b.visit("file://" + page)
	return b
}

func (b tab) must(err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

// open shows the page that view writes for its arguments.
func (b tab) open(args ...string) { b.visit(b.pages.of(b.T, args...)) }

// visit gives an address a query of its own, so that nothing is left of an earlier visit.
func (b tab) visit(address string) {
	fresh, err := url.Parse(address)
	b.must(err)
	fresh.RawQuery = rand.Text()
	b.must(b.browser.Open(fresh.String()))
}

func (b tab) resize(width, height int) { b.must(b.browser.Resize(width, height)) }

func (b tab) press(keys string) { b.must(b.browser.Press(keys)) }

// eval returns an expression's value as text, once the page has next been drawn. $ and $$ are as in the console.
func (b tab) eval(expression string) string {
	b.Helper()
	value, err := b.browser.Eval(`new Promise(requestAnimationFrame).then(async ($, $$) => {
		[$, $$] = [(q) => document.querySelector(q), (q) => [...document.querySelectorAll(q)]];
		return String(await (` + expression + `)) })`)
	if err != nil {
		b.Fatalf("%s: %v", expression, err)
	}
	return value
}

// want waits a while for an expression to have a value.
func (b tab) want(expression, want string) {
	b.Helper()
	got := b.eval(expression)
	for deadline := time.Now().Add(10 * time.Second); got != want && time.Now().Before(deadline); {
		got = b.eval(expression)
	}
	if got != want {
		b.Fatalf("%s is %q, want %q", expression, got, want)
	}
}

// wantText checks that what a reader sees of an element has each phrase.
func (b tab) wantText(query string, phrases ...string) {
	b.Helper()
	wantPhrases(b.T, b.eval(`$('`+query+`').innerText.replace(/\s+/g, ' ')`), phrases...)
}

// centreOf returns where the element that an expression gives is in the window.
func (b tab) centreOf(expression string) (at browsertest.Point) {
	b.Helper()
	_, err := fmt.Sscanf(b.eval(`[`+expression+`.getBoundingClientRect()].flatMap((r) => [r.x + r.width / 2, r.y + r.height / 2])`), "%f,%f", &at.X, &at.Y)
	b.must(err)
	return at
}

func (b tab) click(expression string) {
	b.Helper()
	b.eval(expression + `.scrollIntoView({block: 'nearest'})`)
	b.must(b.browser.Click(b.centreOf(expression), 1))
}

// drag moves the mouse to the right from the centre of an element.
func (b tab) drag(expression string, pixels float64) {
	from := b.centreOf(expression)
	b.must(b.browser.Drag(from, browsertest.Point{X: from.X + pixels, Y: from.Y}))
}

// choose does what a pointer does to a menu, whose list is not part of the page.
func (b tab) choose(menu, text string) {
	b.eval(fmt.Sprintf(`[$('%s')].map((menu) => {
		menu.focus();
		menu.selectedIndex = [...menu.options].findIndex((option) => option.text.startsWith(%q));
		menu.dispatchEvent(new Event('change')) })`, menu, text))
}

// entry gives the first entry of the summary that has a phrase.
func entry(phrase string) string {
	return fmt.Sprintf(`$$('.run:not([hidden]) .entry').find((entry) => entry.textContent.includes(%q))`, phrase)
}

// row gives the first row with a name.
func row(name string) string {
	return fmt.Sprintf(`$$('.row').find((row) => row.querySelector('.name').title === %q)`, name)
}

const (
	rowNames    = `$$('.row .name').map((name) => name.title)`
	selectedRow = `$('.row[aria-selected=true] .name')?.title`
	firstTick   = `$('#ticks span').textContent`
	ticks       = `$$('#ticks span').map((tick) => tick.textContent + tick.style.left)`
	statusText  = `$('#status').textContent`
)

// The keys that are no characters.
const (
	keyEnter, keyEscape = browsertest.Enter, browsertest.Escape
	keyUp, keyDown      = browsertest.Up, browsertest.Down
	keyRight, keyHome   = browsertest.Right, browsertest.Home
	keyEnd, keyPageUp   = browsertest.End, browsertest.PageUp
	keyPageDown         = browsertest.PageDown
)

func TestViewPassesAxe(t *testing.T) {
	axe := readFile(t, fromEnv(t, "TFSPAN_TEST_AXE"))
	b := newTab(t, startBrowser(t, "Chromium", fromEnv(t, "TFSPAN_TEST_CHROMIUM")), newPages(t))
	check := func(what string, schemes ...string) {
		t.Helper()
		if b.eval(`typeof axe`) == "undefined" {
			_, err := b.browser.Eval(axe + "\n;''")
			b.must(err)
		}
		for _, scheme := range schemes {
			b.eval(`document.documentElement.style.colorScheme = '` + scheme + `'`)
			const faults = `axe.run({resultTypes: ['violations'], rules: {'target-size': {enabled: true}}}).then(({violations}) =>
				violations.flatMap((v) => v.nodes.slice(0, 3).map((node) => [v.id, node.target, node.failureSummary].join(' '))).join('\n'))`
			if found := b.eval(faults); found != "" {
				t.Errorf("%s, %s:\n%s", what, scheme, found)
			}
		}
	}
	b.open(sampleApply)
	b.press("/throttled" + keyDown)
	check("a run", "light", "dark")
	b.press("?")
	check("the keys", "light")

	b.open(savedFile(t, estateTrace(true), failedTrace()))
	check("a failed run", "light", "dark")
	b.choose("#runs", "Run 1")
	b.resize(390, 844)
	check("a group's summary on a phone", "light")
	b.press("0")
	check("lanes on a phone", "dark")
	b.press("/nothing")
	check("an empty search", "light")
}
