package analysis

import (
	"cmp"
	"slices"
	"time"

	"github.com/tfspan/tfspan/internal/words"
)

func (n *network) costText(saving time.Duration) string {
	return "cost " + words.Duration(saving) + " of " + words.Duration(n.run.Duration())
}

func times(count int) string {
	switch count {
	case 1:
		return "once"
	case 2:
		return "twice"
	}
	return words.Number(count) + " times"
}

func (n *network) describe(c candidate) Cause {
	longest := slices.MaxFunc(c.stretches, func(a, b *stretch) int { return cmp.Compare(a.timeOnPath(), b.timeOnPath()) })
	subject := c.key
	if c.scope == together {
		subject = cmp.Or(byResource.key(longest), byStep.key(longest), byProvider.key(longest), byPhase.key(longest))
	}
	return Cause{
		Code: c.code, Subject: subject, Saving: c.saving, Span: cmp.Or(longest.resource(), longest.span).ID,
		Message: subject + " " + n.costText(c.saving) + ".",
	}
}
