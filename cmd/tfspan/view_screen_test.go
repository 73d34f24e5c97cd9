package main

import (
	"fmt"
	"strings"

	"github.com/tfspan/tfspan/cmd/tfspan/internal/browsertest"
)

// rowsInSight gives the rows that are wholly between the ruler and the end of the waterfall.
const rowsInSight = `$$('.row').filter((row) => [row.getBoundingClientRect()].every((r) =>
	r.top >= $('#ruler').getBoundingClientRect().bottom - 1 && r.bottom <= $('#scroller').getBoundingClientRect().bottom))`

func keepsTheTellingPartOfAName(b tab) {
	const network = "/subscriptions/{id}/resourceGroups/{name}/providers/Microsoft.Network/"
	names := [][2]string{ // each with what must be left of it
		{`module.platform_networking.module.hub_and_spoke["westeurope"].azurerm_subnet_route_table_association.this`, "westeurope"},
		{`module.platform_networking.module.hub_and_spoke["northeurope"].azurerm_subnet_route_table_association.this`, "northeurope"},
		{`module.platform_networking.azurerm_role_assignment.this["contributors-of-the-production-subscription-0042"]`, "0042"},
		{`module.platform_networking.azurerm_role_assignment.this["0043-contributors-of-the-production-subscription"]`, "0043"},
	}
	calls := [][2]string{
		{"GET " + network + "virtualNetworks/{name}/subnets/{name}", "GET.*subnets"},
		{"PUT " + network + "virtualNetworks/{name}/subnets/{name}", "PUT.*subnets"},
		{"GET " + network + "virtualNetworks/{name}", "GET.*virtualNetworks"},
		{"GET " + network + "locations/{name}/operations/{name}", "GET.*(locations|operations)"},
	}
	trace := walkTrace(len(names), "k")
	resources := trace.Root.Children[0].Children
	for i, name := range names {
		resources[i].Name = name[0]
		resources[i].Children[0].Children = resources[i].Children[0].Children[:len(calls)]
		for j, call := range resources[i].Children[0].Children {
			call.Name = calls[j][0]
		}
	}
	b.open(savedFile(b, trace))
	b.press("e" + keyHome)
	for _, width := range []int{390, 1024, 1280} {
		b.resize(width, 1000)
		b.press("0")
		b.want(`$$('.row .name').filter((name) => name.scrollWidth > name.clientWidth).map((name) => name.textContent)`, "")
		for _, name := range append(names, calls...) {
			b.want(fmt.Sprintf(`%s.querySelector('.name').textContent.replace(/^(?=.*…).*%s.*/, 'kept')`, row(name[0]), name[1]), "kept")
		}
	}
	b.click(row(calls[1][0]))
	b.wantText("#details", "resource "+b.eval(rowNames+`[2]`))
}

// line returns the path of a finger along the waterfall.
func line(y, from, to float64) (path []browsertest.Point) {
	for step := range 5 {
		path = append(path, browsertest.Point{X: from + (to-from)*float64(step)/4, Y: y})
	}
	return path
}

func pansAndPinches(b tab) {
	const secondsInView = `['left', 'right'].map((side) => Math.round(timeAt($('#ticks').getBoundingClientRect()[side]) / 1e6))`
	b.resize(390, 844)
	b.visit(b.pages.of(b.T, savedFile(b, queueTrace())) + "#run=1")
	b.want(secondsInView, "0,24")
	axis, y := b.centreOf(`$('#ticks')`), b.centreOf(`$('#scroller')`).Y
	b.must(b.browser.Touch(line(y, axis.X-40, axis.X-120), line(y, axis.X+40, axis.X+120)))
	b.want(secondsInView, "8,16")
	b.must(b.browser.Touch(line(y, axis.X+90, axis.X-90)))
	b.want(secondsInView, "12,20")
	b.want(selectedRow, "undefined")

	y = b.centreOf(`$('#plot')`).Y
	b.must(b.browser.Touch(line(y, axis.X-150, axis.X-30), line(y, axis.X+150, axis.X+30)))
	b.want(secondsInView, "0,24")
}

func showsOnePaneWhereTwoDoNotFit(b tab) {
	const panes = `$$('main > section').filter((pane) => pane.checkVisibility({visibilityProperty: true})).map((pane) => pane.id)`
	// A phone, and a laptop and a desktop at 200%.
	for _, size := range [][2]int{{390, 844}, {640, 360}, {960, 540}} {
		b.resize(size[0], size[1])
		b.open(sampleApply)
		b.want(panes, "summaries")
		b.want(`[document.documentElement.scrollWidth, document.documentElement.scrollHeight]`, fmt.Sprint(size[0], ",", size[1]))

		// The keys that scroll act on what is in sight.
		selected := b.eval(selectedRow)
		b.press(keyPageDown)
		b.want(`$('#summaries').scrollTop > 100`, "true")
		b.want(selectedRow, selected)

		b.eval(`new Promise((done) => setTimeout(done, 300))`) // the scroll is smooth
		b.click(entry("aws_dynamodb_table.orders"))
		b.want(panes, "spans")
		b.wantText("#details", "aws_dynamodb_table.orders")
		b.want(rowsInSight+`.length >= 7 && `+rowsInSight+`.some((row) => row.ariaSelected === 'true')`, "true")
		b.want(`$$('#toolbar :is(button, input, select)').every((e) => e.offsetWidth >= (e.id === 'search' ? 100 : 24) && e.getBoundingClientRect().right <= innerWidth)`, "true")
		scrolled := b.eval(`$('#summaries').scrollTop`)

		b.click(`$('#toolbar .one-pane')`)
		b.want(panes+` + $('#summaries').scrollTop`, "summaries"+scrolled)
		b.click(`$('#to-spans')`)
		b.want(panes, "spans")
		b.eval(`history.back()`)
		b.want(panes, "summaries")
	}
}

func movesNothingUnderThePointer(b tab) {
	page := b.pages.of(b.T, savedFile(b, walkTrace(100, "k"))) + "#run=1"
	for _, how := range []string{"double click", "double click, details closed", "tap", "tap, details closed"} {
		b.visit(page)
		if strings.HasSuffix(how, "closed") {
			b.press("i")
		}
		const lowest = rowsInSight + `.at(-1).querySelector('.name')`
		name, at := b.eval(lowest+`.title`), b.centreOf(lowest)
		if strings.HasPrefix(how, "tap") {
			b.must(b.browser.Touch([]browsertest.Point{at}))
		} else {
			b.must(b.browser.Click(at, 2))
			b.want(`location.hash.includes('zoom=')`, "true")
		}
		b.want(selectedRow, name)
		b.want(fmt.Sprintf(`document.elementFromPoint(%f, %f).title`, at.X, at.Y), name)
	}
}

func keysOutliveEveryControl(b tab) {
	b.open(sampleApply)
	keysWork := func() {
		b.Helper()
		b.press(keyHome + keyDown)
		b.want(selectedRow, "start up")
		b.press("k")
		b.want(selectedRow, "terraform apply")
	}
	b.choose("#only", "Run’s path")
	keysWork()
	b.choose("#only", "All spans")
	for _, id := range []string{"zoom-in", "zoom-out", "unfold", "fold", "show-chart", "zoom-span", "zoom-fit", "copy-link", "show-details"} {
		b.click(`$('#` + id + `')`)
		keysWork()
	}
	b.press(keyEnter)
	b.want(rowNames, "terraform apply")
	b.click(`$('#show-help')`)
	b.click(`$('#help button')`)
	b.press(keyEnter)
	keysWork()

	// Someone who has come by the keys can step through the menu, and press a button twice.
	b.eval(`$('#only').focus()`)
	b.press(keyDown + keyDown + keyDown + "n")
	b.want(`$('#only').value + ' ' + `+selectedRow, "throttled IAM.CreateRole")
	b.press(keyEscape)
	b.eval(`$('#show-details').focus()`)
	b.press(keyEnter + keyEnter)
	b.want(`document.activeElement.textContent`, "Details")
	keysWork()
}
