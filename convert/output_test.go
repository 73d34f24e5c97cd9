package convert_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tfspan/tfspan/convert"
	"github.com/tfspan/tfspan/spans"
)

const foreign = "not of this run"

func TestHumanOutputThatContradictsTheLogIsAnotherRuns(t *testing.T) {
	const (
		db       = "lab_thing.db: Creating...\n"
		created  = db + "lab_thing.db: Creation complete after 0s\n"
		denied   = "Error: AccessDenied\n\n  with lab_thing.db,\n"
		complete = "Apply complete! Resources: 3 added, 0 changed, 0 destroyed.\n"
	)
	log := fixture(t, "runs/actions.log.gz")
	failed := log + "2026-12-26T08:52:42.170Z [ERROR] vertex \"lab_thing.db\" error: AccessDenied\n"
	cut := linesBefore(t, log, "Starting apply for lab_thing.db")
	for name, c := range map[string]struct {
		log, output     string
		foreign, failed bool
	}{
		"its own":                           {log, created + complete, false, false},
		"an error that was never logged":    {log, db + denied, true, false},
		"an error before anything was done": {log, "Error: Error acquiring the state lock\n", true, false},
		"an error after the changes":        {log, created + "Error: Failed to save state\n", false, true},
		"another action":                    {log, "lab_thing.db: Destroying... [id=x]\n", true, false},
		"another resource as well":          {log, created + "lab_thing.cache: Creating...\n", true, false},
		"another length":                    {log, db + "lab_thing.db: Creation complete after 5s\n", true, false},
		"success where the log failed":      {failed, created + complete, true, true},
		"the error that was logged":         {failed, db + denied, false, true},
		"an error after the log's end":      {cut, db + denied, false, true},
	} {
		run := convertOne(t, c.log, c.output)
		if warns(run, foreign) != c.foreign || run.Trace.Root.Failed != c.failed {
			t.Errorf("%s: failed is %v, with the warnings %v", name, run.Trace.Root.Failed, run.Warnings)
		}
	}
}

func TestOutputThatGoesOnAfterACutIsTheRunsOwn(t *testing.T) {
	output, log := fixture(t, "runs/destroy-provisioners.out"), ""
	for line := range strings.Lines(fixture(t, "runs/destroy-provisioners.log.gz")) {
		// Without its provider's lines nothing in it is left open.
		if strings.Contains(line, "provider: ") {
			continue
		}
		log += line
		if strings.Contains(log, "apply calling Apply") && warns(convertOne(t, log, output), foreign) {
			t.Fatalf("it is another run's at %s", line)
		}
	}
}

func TestPlanTakesItsOwnPartOfTheOutput(t *testing.T) {
	log := fixture(t, "runs/query.log.gz")
	run := convertOne(t, log, "list.lab_thing.all: Reading...\nlab_thing.db: Creating...\nError: AccessDenied\n")
	if run.Trace.Root.Failed || !warns(run, "only its plan is used") {
		t.Errorf("got:\n%s", dump([]*convert.Run{run}))
	}
}

func TestOutputOfRecordings(t *testing.T) {
	t.Run("own", func(t *testing.T) {
		for _, path := range shared(t, "*/*.out") {
			if strings.Contains(path, "large") || strings.Contains(path, "estate") {
				continue
			}
			if run := convertOne(t, readFile(t, strings.TrimSuffix(path, "out")+"log.gz"), readFile(t, path)); warns(run, foreign) {
				t.Errorf("%s is taken for another run's", filepath.Base(path))
			}
		}
	})
	for _, pair := range [][2]string{
		{"trace-apply", "denied-apply"}, {"debug-apply", "denied-apply"}, {"trace-plan", "denied-apply"}, {"denied-apply", "trace-apply"},
		{"trace-apply", "trace-destroy"}, {"trace-destroy", "trace-apply"}, {"json-apply", "trace-apply"},
	} {
		log := readFile(t, shared(t, "lab/tf1.15-aws6-"+pair[0]+".log.gz")[0])
		run, alone := convertOne(t, log, readFile(t, shared(t, "lab/tf1.15-aws6-"+pair[1]+".out")[0])), convertOne(t, log, "")
		if !warns(run, foreign) || run.Trace.ID != alone.Trace.ID {
			t.Errorf("%s with the output of %s: failed is %v, with the warnings %v", pair[0], pair[1], run.Trace.Root.Failed, run.Warnings)
		}
	}
}

// lengths lists the spans of a kind with their lengths, in the order of their names.
func lengths(run *convert.Run, kind spans.Kind, prefix string, unit time.Duration) string {
	var all []string
	tr := treeOf(run)
	for _, s := range tr.find(kind, prefix) {
		owner := s
		if kind != spans.Resource {
			owner = tr.parents[s]
		}
		if phase := owner.Attrs.Str(spans.KeyPhase); phase != "" && phase != spans.PhaseApply {
			continue
		}
		all = append(all, fmt.Sprint(owner.Name, " ", s.Duration().Round(unit)))
		if s.Timing == spans.Unfinished {
			all[len(all)-1] += " and on"
		}
	}
	slices.Sort(all)
	return strings.Join(all, ", ")
}

// The recording's provisioners sleep for 1.5, 2.5 and 3 seconds.
func TestDestroyTimeProvisionersAtDebug(t *testing.T) {
	const want = "lab_thing.server 3s, terraform_data.drain[0] 1.5s, terraform_data.drain[1] 2.5s"
	log, output := fixture(t, "runs/destroy-provisioners.log.gz"), fixture(t, "runs/destroy-provisioners.out")
	for _, output := range []string{"", output} {
		run := convertOne(t, log, output)
		if got := lengths(run, spans.Step, "provisioner", time.Second/2); got != want || warns(run, "is guessed to have run") != (output == "") {
			t.Errorf("got %s:\n%s", got, dump([]*convert.Run{run}))
		}
	}
	// A tail that begins with the walk has no dependencies to guess by.
	tail := strings.TrimPrefix(log, linesBefore(t, log, "Starting graph walk: walkDestroy"))
	if alone, given := lengths(convertOne(t, tail, ""), spans.Step, "provisioner", time.Second), convertOne(t, tail, output); alone != "" ||
		len(treeOf(given).find(spans.Step, "provisioner")) != 3 {
		t.Errorf("got %q, and with the output:\n%s", alone, given.Trace.Dump())
	}
	// The log stops as the server's provisioner begins, which only the output shows.
	log = linesBefore(t, log, "Starting apply for lab_thing.server")
	output = linesBefore(t, output, "lab_thing.server: Destruction complete")
	if got := runningAtEnd(convertOne(t, log, output)); len(got) != 1 || got[0].Name != "lab_thing.server" {
		t.Errorf("got %+v", got)
	}
}

func TestSilenceBeforeADeletion(t *testing.T) {
	deleted := func(at, name string) string {
		return madeUp(at+" DEBUG terraform_data."+name+": applying the planned Delete change", at+" DEBUG State storage *statemgr.Filesystem declined to persist a state snapshot")
	}
	start := madeUp(append(startOfRun("destroy"), "1 DEBUG Building and walking apply graph for DestroyMode plan",
		"1 DEBUG DestroyEdgeTransformer: terraform_data.b (destroy) has stored dependency of terraform_data.a (destroy)", "1 DEBUG Starting graph walk: walkDestroy")...)
	for name, c := range map[string]struct{ log, want string }{
		"each in an instant": {deleted("4", "a") + deleted("9", "b"), "terraform_data.a 3s, terraform_data.b 5s"},
		"a slow dependency":  {madeUp("1 DEBUG terraform_data.a: applying the planned Delete change") + deleted("30", "b"), ""},
		"a failure":          {madeUp(`4 ERROR vertex "terraform_data.a (destroy)" error: local-exec provisioner error`), "terraform_data.a 3s"},
	} {
		run := convertOne(t, start+c.log, "")
		if got := lengths(run, spans.Step, "provisioner", time.Second); got != c.want {
			t.Errorf("%s: got %s:\n%s", name, got, dump([]*convert.Run{run}))
		}
	}
}

func TestNoProvisionerIsGuessedWhereNoneRan(t *testing.T) {
	for _, path := range slices.Concat(shared(t, "*/*debug-destroy.log.gz"), shared(t, "public/*.log.gz")) {
		for _, run := range convertAll(t, readFile(t, path), convert.Options{}) {
			if warns(run, "is guessed to have run") {
				t.Errorf("%s: %v", filepath.Base(path), run.Warnings)
			}
		}
	}
}

func TestResourcesOfAProviderOnlyLogAreTimedByTheOutput(t *testing.T) {
	const binary = "terraform-provider-lab_v1.0.0"
	said := func(seconds, id int) string {
		return fmt.Sprintf("%d DEBUG provider.%s: working: tf_req_id=request-%d tf_rpc=ApplyResourceChange tf_resource_type=lab_thing timestamp=2025-03-04T11:00:00.000Z", seconds, binary, id)
	}
	still := func(name string, times int) string {
		return strings.TrimSuffix(strings.Repeat("lab_thing."+name+": Still creating... [10s elapsed]\n", times), "\n")
	}
	started, exited := "0 DEBUG provider: plugin started: path="+binary+" pid=7", "105 DEBUG provider: plugin process exited: path="+binary+" pid=7"
	const a, aDone, b, bDone = "lab_thing.a: Creating...", "lab_thing.a: Creation complete after 45s", "lab_thing.b: Creating...", "lab_thing.b: Creation complete after 1m0s"
	for name, c := range map[string]struct {
		lines        []string
		output, want string
	}{
		"mixed in":          {[]string{started, a, still("a", 4), said(45, 1), aDone, b, said(46, 2), still("b", 5), bDone, exited}, "", "lab_thing.a 45s, lab_thing.b 1m0s"},
		"a silent provider": {[]string{started, a, still("a", 4), aDone, b, still("b", 5), bDone, exited}, "", "lab_thing.a 45s, lab_thing.b 1m0s"},
		"apart":             {[]string{started, said(1, 1), exited}, a + "\n" + aDone + "\n", "lab_thing.a 45s"},
		"held back":         {[]string{started, said(1, 1), exited, a, still("a", 4), aDone}, "", "lab_thing.a 45s"},
		"cut off":           {[]string{started, a, said(1, 1), still("a", 4), said(45, 1)}, "", "lab_thing.a 45s and on"},
		"a tail":            {[]string{said(0, 1), still("a", 4), said(45, 1)}, "", "lab_thing.a 45s and on"},
	} {
		run := convertOne(t, madeUp(c.lines...), c.output)
		if got := lengths(run, spans.Resource, "", time.Second); got != c.want {
			t.Errorf("%s: got %s:\n%s", name, got, dump([]*convert.Run{run}))
		}
	}
}

func TestPublicLogOfProviderLinesAndOutput(t *testing.T) {
	const vm = "proxmox_virtual_environment_vm.k8s_nodes"
	want := "proxmox_download_file.ubuntu_cloud_image 1m0s, " + vm + `["k8s-control-01"] 1h8m0s, ` + vm + `["k8s-worker-01"] 15m0s, ` + vm + `["k8s-worker-02"] 20m0s`
	if got := lengths(sharedRuns(t, "public/headerless-proxmox.log.gz")[0], spans.Resource, "", time.Minute); got != want {
		t.Errorf("got %s", got)
	}
}

func TestAFileThatIsNoOutputGetsAWarning(t *testing.T) {
	log := readFile(t, "../testdata/apply.log.gz")
	for ui, want := range map[string]bool{"region = \"eu-west-1\"\n": true, "": false, readFile(t, "../testdata/apply.out"): false} {
		for run, err := range convert.Runs(strings.NewReader(log), convert.Options{UI: strings.NewReader(ui)}) {
			if err != nil {
				t.Fatal(err)
			}
			if got := strings.Contains(fmt.Sprint(run.Warnings), "has no line of"); got != want {
				t.Errorf("with %d bytes of output the warnings are %v", len(ui), run.Warnings)
			}
		}
	}
}
