package analysis

import (
	"fmt"
	"slices"
	"testing"
)

func TestWhatIsUnderAnAddress(t *testing.T) {
	const address = `module.app["a.b]"].module.db[0].aws_thing.x[12]`
	for target, want := range map[string]bool{
		address: true, "module.app": true, `module.app["a.b]"]`: true, "module.app.module.db[0]": true, "module.app.module.db.aws_thing.x": true,
		"module.ap": false, `module.app["a"]`: false, "module.db": false, "module.app.module.db[1]": false, "aws_thing.x": false,
		"module.app.module.db.aws_thing.x[1]": false, address + ".y": false,
	} {
		if isUnder(address, target) != want {
			t.Errorf("under %s: want %v", target, want)
		}
	}
}

func TestOptions(t *testing.T) {
	trace := traceOf(apply(10, 20, inRow(
		polled("t.root", 0, 10), polled("module.a[0].t.x", 10, 14), retried("module.a[1].module.b.t.x", 429, "backoff", 14, 19), quick("module.ab.t.x", 19, 20))...))
	modules := func(r *Report) (list []string) {
		for _, g := range r.Modules {
			list = append(list, fmt.Sprint(g.Name, " ", g.Count, " ", g.Total))
		}
		return list
	}
	want := []string{"(root module) 1 10s", "module.a 2 9s", "module.a.module.b 1 5s", "module.ab 1 1s"}
	if got := modules(Options{ChildModules: true}.Analyze(trace)); !slices.Equal(got, want) {
		t.Errorf("with child modules: %q", got)
	}
	r := Options{Only: "module.a"}.Analyze(trace)
	if got := modules(r); !slices.Equal(got, []string{"module.a.module.b 1 5s", "module.a 1 4s"}) || r.Calls != 4 || r.ThrottledCalls != 2 {
		t.Errorf("only module.a: %q, %d calls", got, r.Calls)
	}
	if len(r.Causes) != 2 || r.Causes[0].Code != codeThrottling || r.Causes[1].Subject != "module.a[0].t.x" || r.Causes[1].Saving != seconds(4) {
		t.Errorf("the causes are %+v", r.Causes)
	}
	if s := r.Selection; s.Duration != seconds(9) || s.OnPath != seconds(9) || timeIn(s.Breakdown, Poll) != seconds(3.9) {
		t.Errorf("the selection is %+v", s)
	}
	if s := (Options{Only: "t.work"}).Analyze(groupOf(sampleEstate())).Selection; s.OnPath != seconds(12.6) {
		t.Errorf("in a group it is %+v", s)
	}
}
