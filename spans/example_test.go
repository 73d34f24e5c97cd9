package spans_test

import (
	"fmt"
	"time"

	"github.com/tfspan/tfspan/spans"
)

func Example() {
	start, terraform := time.Date(2025, 3, 4, 10, 0, 0, 0, time.UTC), spans.Service{Name: "terraform"}
	lock := &spans.Span{Name: "lock state", Kind: spans.Wait, Service: terraform, Timing: spans.Logged, Start: start, End: start.Add(4 * time.Second)}
	lock.Attrs.SetStr(spans.KeyWaitReason, spans.WaitLock)
	trace := &spans.Trace{Root: &spans.Span{
		Name: "terraform plan", Kind: spans.Run, Service: terraform, Timing: spans.Logged,
		Start: start, End: start.Add(5 * time.Second), Children: []*spans.Span{lock},
	}}
	trace.Identify()
	fmt.Println("fault:", trace.Validate())
	for s, parent := range trace.Root.All() {
		if s.Kind == spans.Wait {
			fmt.Println(parent.Name, "waited", s.Duration(), "for the", s.Attrs.Str(spans.KeyWaitReason))
		}
	}
	// Output:
	// fault: <nil>
	// terraform plan waited 4s for the lock
}
