// Package remarks gathers the warnings of a trace for its reader.
package remarks

import "github.com/tfspan/tfspan/spans"

// Of returns the warnings of a run, or those of a group and of its runs. What
// several runs say is there once, with the line of the first.
func Of(trace *spans.Trace) []spans.Warning {
	all := trace.Root.Warnings()
	if trace.Root.Kind != spans.Group {
		return all
	}
	said := map[string]bool{}
	for _, run := range trace.Root.Children {
		for _, w := range run.Warnings() {
			if !said[w.Message] {
				said[w.Message], all = true, append(all, w)
			}
		}
	}
	return all
}
