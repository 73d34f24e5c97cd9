package main

// shownView gives all that a link must carry.
const shownView = `[$('#runs').selectedIndex, ` + selectedRow + `, ` + ticks + `, $('#search').value, $('#only').value, ` + statusText + `].join(' | ')`

func addressHoldsTheView(b tab) {
	b.open(savedFile(b, walkTrace(3, "small"), walkTrace(30, "large")))
	b.choose("#runs", "Run 1")
	b.choose("#only", "Run’s path")
	b.press(`/m["small"] t.r` + keyDown + "+" + keyRight)
	want, rows := b.eval(shownView), b.eval(rowNames)
	wantPhrases(b.T, want, `0 | module.m["small"].t.r[0] | 2s`, `| m["small"] t.r | critical | 1 of 32 spans`)
	wantPhrases(b.T, rows, "GET /small")

	b.eval(`navigator.clipboard.writeText = ((write) => (text) => write(window.copiedLink = text))(navigator.clipboard.writeText.bind(navigator.clipboard))`)
	b.click(`$('#copy-link')`)
	b.want(`$('#copied').textContent`, "Copied")
	link := b.eval(`window.copiedLink`)
	b.want(`location.href`, link)

	// A reload keeps the folds too.
	b.must(b.browser.Reload())
	b.want(shownView, want)
	b.want(rowNames, rows)

	b.visit(link)
	b.want(shownView, want)

	// Where there is no clipboard, the page says what to do.
	b.eval(`Object.defineProperty(navigator, 'clipboard', {value: undefined})`)
	b.press("y")
	b.want(`$('#copied').textContent`, "Copy it from the address bar")

	// An address that is edited in place takes effect.
	b.eval(`location.hash = 'run=2&q=request-29-7'`)
	b.want(statusText, "1 of 302 spans")
}

func passesOverABadAddress(b tab) {
	page := b.pages.of(b.T, sampleApply)
	b.visit(page + "#run=9&span=gone&zoom=x-&only=constructor&q=%25")
	b.wantText("#details", "The link names a span that this run does not have.")
	b.press(keyEscape)
	b.want(statusText+` + `+firstTick, "218 spans0s")

	b.visit(page + "#zoom=900-910")
	b.want(`$$('#ticks span').at(-1).textContent.startsWith('3')`, "true")
}

func backUndoesAJump(b tab) {
	b.open(sampleApply)
	opening := b.eval(shownView)
	b.press("/service[0].aws_sns_topic" + keyDown + "z")
	b.want(selectedRow, "module.service[0].aws_sns_topic.events")
	before := b.eval(shownView)

	// A dependency that the search does not find is shown beside what it does, at a zoom that fits it.
	b.click(`$$('#details dd button').find((link) => link.textContent.includes('[0].aws_iam_role'))`)
	b.want(selectedRow, "module.service[0].aws_iam_role.task")
	b.want(`$('#search').value`, "service[0].aws_sns_topic")
	b.want(`Math.round(10 * $('.row[aria-selected=true] .bar').offsetWidth / $('#ticks').offsetWidth)`, "9")
	after := b.eval(shownView)

	b.eval(`history.back()`)
	b.want(shownView, before)
	b.eval(`history.forward()`)
	b.want(shownView, after)

	// The jump, the zoom and the whole of the search are an entry each.
	b.eval(`history.go(-3)`)
	b.want(shownView, opening)
}

func runMenuFollowsHistory(b tab) {
	const shownRun = `[$('#runs').selectedOptions[0].text, $('.run:not([hidden]) h1').textContent, ` + statusText + `]`
	const small, large = "Run 1: terraform apply took 8.00s,terraform apply took 8.00s,12 spans", "Run 2: terraform apply took 16.0s,terraform apply took 16.0s,202 spans"
	b.open(savedFile(b, walkTrace(1, "small"), walkTrace(20, "large")))
	b.choose("#runs", "Run 1")
	b.want(shownRun, small)
	b.eval(`history.back()`)
	b.want(shownRun, large)
	b.eval(`history.forward()`)
	b.want(shownRun, small)

	// Leaving and coming back is where a browser fills in the menu by itself.
	b.must(b.browser.Open(b.pages.of(b.T, sampleApply)))
	b.must(b.browser.Back())
	b.want(shownRun, small)
}
