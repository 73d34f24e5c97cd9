package analysis

import "github.com/tfspan/tfspan/spans"

// untimed finishes the report of a run whose times cannot be relied on. It
// keeps what happened and how often, and gives all the time to no category.
func (r *Report) untimed(root *spans.Span, failure *Finding) *Report {
	r.Resources, r.Modules, r.Types, r.Operations, r.Running, r.Caveats = nil, nil, nil, nil, nil, nil
	r.Breakdown = []Part{{Category: Unexplained, Time: r.Duration}}
	r.RunPath = []PathStep{{Span: root.ID, Kind: root.Kind, Name: root.Name, Duration: r.Duration, Breakdown: r.Breakdown}}
	if failure != nil {
		r.Findings = append(r.Findings, *failure)
	}
	r.Findings = append(r.Findings, Finding{
		Code:    "times_unreliable",
		Message: "The log's clock jumps in a way that could not be repaired, so nothing is said of where the time went.",
		Advice:  "Mend the log at the line that the warning gives, or record the run again.",
	})
	return r
}
