package convert_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tfspan/tfspan/spans"
	"github.com/tfspan/tfspan/spans/analysis"
)

func criticalPath(t *testing.T, log, output string) string {
	t.Helper()
	var addresses []string
	for _, step := range analysis.Analyze(convertOne(t, log, output).Trace).Walk.CriticalPath {
		addresses = append(addresses, step.Address)
	}
	return strings.Join(addresses, " ")
}

// In the recordings a check comes before the database. A migration of six
// seconds follows it, and then two shorter actions.
func TestActionsAreOnTheCriticalPath(t *testing.T) {
	const want = "action.lab_job.check lab_thing.db action.lab_job.migrate action.lab_job.warm[0] action.lab_job.warm[1]"
	if got := criticalPath(t, fixture(t, "runs/actions.log.gz"), ""); got != want {
		t.Errorf("at TRACE got %s", got)
	}
	if got := criticalPath(t, fixture(t, "runs/actions-debug.log.gz"), fixture(t, "runs/actions-debug.out.gz")); got != want {
		t.Errorf("at DEBUG with -json output got %s", got)
	}
}

func TestOnlyActionOfItsTypeIsFoundAtDebug(t *testing.T) {
	const needs = ` (*terraform.node) needs provider["registry.terraform.io/example/lab"]`
	said := " DEBUG provider.terraform-provider-lab: working: tf_req_id=request-1 tf_rpc=InvokeAction tf_action_type=lab_thing timestamp=2025-03-04T11:00:00.000Z"
	log := madeUp(append(startOfRun("apply"),
		"1 DEBUG Building and walking apply graph for NormalMode plan",
		`1 DEBUG ProviderTransformer: "module.app.lab_thing.db"`+needs,
		`1 DEBUG ProviderTransformer: "module.app.action.lab_thing.migrate triggered by module.app.lab_thing.db (apply - after)"`+needs,
		"1 DEBUG Starting graph walk: walkApply",
		"2 DEBUG module.app.lab_thing.db: applying the planned Create change",
		"3 DEBUG State storage *statemgr.Filesystem declined to persist a state snapshot",
		"3"+said, "303"+said)...)
	if got := criticalPath(t, log, ""); got != "module.app.lab_thing.db module.app.action.lab_thing.migrate" {
		t.Errorf("got %s", got)
	}
}

func TestActionInProgressIsRunning(t *testing.T) {
	log := fixture(t, "runs/actions.log.gz")
	got := runningAtEnd(convertOne(t, linesBefore(t, log, "dag/walk: vertex"), ""))
	if len(got) != 1 || got[0].Name != "action.lab_job.migrate" {
		t.Errorf("got %+v", got)
	}
}

func TestListsOfAQueryAreResources(t *testing.T) {
	log := fixture(t, "runs/query.log.gz")
	tr := treeOf(convertOne(t, log, ""))
	want := map[string]int64{"list.lab_thing.all": 2500, "list.lab_thing.some[0]": 300, "list.lab_thing.some[1]": 700}
	rpcs := tr.find(spans.RPC, "ListResource")
	if len(rpcs) != len(want) || slices.ContainsFunc(rpcs, func(s *spans.Span) bool {
		return s.Duration().Round(100*time.Millisecond).Milliseconds() != want[tr.parents[s].Name]
	}) || criticalPath(t, log, "") != "list.lab_thing.all" {
		t.Errorf("got:\n%s", convertOne(t, log, "").Trace.Dump())
	}
}
