package analysis

import (
	"fmt"

	"github.com/tfspan/tfspan/internal/words"
	"github.com/tfspan/tfspan/spans"
)

func (e *findingSource) failure() *Finding {
	if len(e.Failures) == 0 && !e.words.run.Failed || len(e.Failures) == 0 && e.Outcome == Interrupted {
		return nil
	}
	first, others := Failure{Address: "The run", Error: e.words.run.Error}, ""
	if len(e.Failures) > 0 {
		first = e.Failures[0]
	}
	if len(e.Failures) > 1 {
		others = fmt.Sprintf(", and %s after it", words.Count(len(e.Failures)-1, "more resource"))
	}
	f := &Finding{Code: "failed", Span: first.Span, Message: first.Address + " failed" + others + "."}
	if first.Error != "" {
		f.Message = fmt.Sprintf("%s failed%s: %s", first.Address, others, first.Error)
	}
	f.Advice = "Fix this first: the times here cover only the work that ran."
	if first.Line > 0 {
		f.Advice = fmt.Sprintf("Fix this first; it starts on log line %d. The times here cover only the work that ran.", first.Line)
	}
	return f
}

func (e *findingSource) earlyEnd() *Finding {
	f := &Finding{}
	switch {
	case e.Outcome == Interrupted:
		f.Code, f.Message = "interrupted", "The run was interrupted after "+words.Duration(e.Duration)
		f.Advice = "The times here cover only the work that ran."
	case e.words.run.Timing == spans.Unfinished:
		f.Code, f.Message = "cut_off", "The log is cut off after "+words.Duration(e.Duration)
		f.Advice = "Terraform is still running or was killed, or this is only part of its log."
	default:
		return nil
	}
	for _, s := range e.words.run.Children {
		if s.Kind == spans.Phase && s.Timing == spans.Unfinished {
			f.Message += ", in the " + s.Name + " phase"
			break
		}
	}
	f.Message += "."
	if len(e.Running) > 0 && e.Running[0].Kind != spans.Phase {
		oldest := e.Running[0]
		f.Span, f.AtStake = oldest.Span, oldest.Elapsed
		f.Message += fmt.Sprintf(" Running longest was %s, for %s", oldest.Name, words.Duration(oldest.Elapsed))
		if oldest.Doing != "" {
			f.Message += ", " + oldest.Doing
		}
		f.Message += "."
	}
	return f
}
