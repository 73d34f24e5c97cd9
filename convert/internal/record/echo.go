package record

import "strings"

// When Terraform fails, Terragrunt's error quotes all that it wrote to standard
// error, and so the whole log, up to three times.
//
//	… * Failed to execute "tofu apply" in ./.terragrunt-cache/…
const echoMark = `Failed to execute "`

// echo keeps one copy of such a run: the first, unless Terragrunt had rewritten
// it or it lacks its start.
type echo struct {
	announced, skipping bool
	start, latest       int64 // the times of the run that is being read; start is 0 without a banner
	rewritten           bool
}

func (c *echo) add(p *pipeline, e *entry) {
	switch {
	case e.isHeader:
		c.judge(p, e)
	case strings.HasPrefix(e.text, "* "+echoMark):
		c.announced = true
	case c.skipping && strings.HasPrefix(skipSpaces(e.text), "exit status "):
		c.skipping = false
	}
	if !c.skipping {
		p.doubles.add(p, e)
	}
}

func (c *echo) judge(p *pipeline, e *entry) {
	at := e.header.Time
	isCopy := (c.announced || c.skipping) && at >= c.start-maxLag && at <= c.latest+maxLag
	isBetter := c.announced && isCopy && (c.rewritten || c.start == 0) && p.runs.Opens(e.header.Text)
	c.announced, c.skipping = false, isCopy && !isBetter
	if isBetter {
		p.note(&e.line, Superseded, 0)
	}
	switch {
	case c.skipping:
	case e.startsRun:
		c.start, c.latest, c.rewritten = at, at, e.form != 0
	default:
		c.latest = max(c.latest, at)
	}
}
