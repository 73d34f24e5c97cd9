package event

// A printedError is the summary of an error in Terraform's output, held back
// because a later line may name its resource.
type printedError string

func (p *printedError) begin(events []Event, line int32, summary string) []Event {
	events = p.flush(events, line)
	*p = printedError(summary)
	return events
}

func (p *printedError) name(events []Event, e *diagnosticSubject) []Event {
	if *p != "" {
		events = append(events, &Failure{Pos: e.Pos, Node: e.node, Summary: string(*p), Printed: true})
	}
	*p = ""
	return events
}

// flush appends the error as one that named no resource.
func (p *printedError) flush(events []Event, line int32) []Event {
	return p.name(events, &diagnosticSubject{Pos: Pos{Line: line}})
}
