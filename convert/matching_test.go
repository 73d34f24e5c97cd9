package convert_test

import (
	"fmt"
	"math/rand/v2"
	"net/url"
	"strings"
	"testing"

	"github.com/tfspan/tfspan/convert/internal/loggen"
)

func generate(t testing.TB, config loggen.Config) (log, output string, truth loggen.Truth) {
	t.Helper()
	var logText, outputText strings.Builder
	truth, err := loggen.Write(&logText, &outputText, config)
	if err != nil {
		t.Fatal(err)
	}
	return logText.String(), outputText.String(), truth
}

// awkwardIDs are less kind than random names. Each is tried on a DEBUG log of a
// provider whose RPCs' ends are not logged, where ids are nearly all there is.
var awkwardIDs = []struct {
	name           string
	id             func(n int) string
	request        func(id, parent string) string
	right, certain float64 // the least percentages
}{
	{
		name: "random", right: 100, certain: 100,
	},
	{
		name: "short numbers among other numbers", right: 85,
		id:      func(n int) string { return fmt.Sprint(n + 1) },
		request: func(id, _ string) string { return `{"id": ` + id + `, "page": 1, "size": 20}` },
	},
	{
		name: "one inside another", right: 100, certain: 100,
		id:      func(n int) string { return "service" + strings.Repeat("-1", n) },
		request: func(id, _ string) string { return "Name=" + id },
	},
	{
		name: "paths that hold their parents", right: 100, certain: 100,
		id: func(n int) string {
			path := "/config"
			for depth := range n%5 + 1 {
				path += fmt.Sprintf("/part%d-%d", n/5, depth)
			}
			return path
		},
		request: func(id, _ string) string { return `{"Name": "` + strings.ReplaceAll(id, "/", `\/`) + `"}` },
	},
	{
		name: "URL-encoded ARNs", right: 100, certain: 100,
		id:      func(n int) string { return fmt.Sprintf("arn:aws:iam::111122223333:policy/team/app %d", n+100) },
		request: func(id, _ string) string { return "Action=GetPolicy&PolicyArn=" + url.QueryEscape(id) },
	},
	{
		name: "Azure paths, encoded and in another case", right: 100, certain: 100,
		id: func(n int) string {
			return fmt.Sprintf("/subscriptions/6aa6aaea/resourceGroups/RG-%d/providers/Microsoft.Network/virtualNetworks/net-%d", n%3, n/3)
		},
		request: func(id, _ string) string { return "scope=" + url.PathEscape(strings.ToLower(id)) },
	},
	{
		name: "requests that name what they depend on too", right: 100, certain: 100,
		request: func(id, parent string) string { return "Source=" + parent + "&Name=" + id },
	},
	{
		name:    "requests that name only what they depend on",
		request: func(_, parent string) string { return "Source=" + parent },
	},
	{
		name: "one id shared by all",
		id:   func(int) string { return "us-east-1" },
	},
}

func TestAwkwardIDs(t *testing.T) {
	for _, c := range awkwardIDs {
		t.Run(c.name, func(t *testing.T) {
			var total score
			for seed := range uint64(5) {
				log, output, truth := generate(t, loggen.Config{
					Seed: seed, Resources: 40, Types: 1, Debug: true, Framework: true, ID: c.id, Request: c.request,
				})
				total.add(treeOf(convertOne(t, log, output)).score(truth))
			}
			if total.certainWrong > 0 || total.percent(total.right) < c.right || total.percent(total.certainRight) < c.certain {
				t.Errorf("got %+v, want at least %v%% right and %v%% certain, and none certain and wrong", total, c.right, c.certain)
			}
		})
	}
}

// Whatever the level, the ids, the output and the part of the log that is left,
// a certain match is a right one.
func TestCertainIsNeverWrong(t *testing.T) {
	t.Run("with request ids", func(t *testing.T) { checkCertainty(t, false, 50) })
	t.Run("with none", func(t *testing.T) { checkCertainty(t, true, 5) })
}

func checkCertainty(t *testing.T, rest bool, leastCertain float64) {
	t.Parallel()
	var total score
	for seed := range uint64(150) {
		random := rand.New(rand.NewPCG(seed, 0))
		flip := func() bool { return random.IntN(2) == 0 }
		ids := awkwardIDs[random.IntN(len(awkwardIDs))]
		config := loggen.Config{
			Seed: seed, Resources: 2 + random.IntN(30), Types: 1 + random.IntN(3), Parallelism: 1 + random.IntN(20), Quiet: true,
			Debug: flip(), JSON: random.IntN(5) == 0, JSONOutput: flip(), Framework: flip(), REST: rest, ID: ids.id, Request: ids.request,
		}
		log, output, truth := generate(t, config)
		switch random.IntN(4) {
		case 0:
			log = log[:len(log)/3+random.IntN(len(log)/2)]
		case 1:
			log = log[random.IntN(len(log)/2):]
		}
		switch random.IntN(4) {
		case 0:
			output = output[:random.IntN(len(output))]
		case 1:
			output = ""
		}
		n := treeOf(convertOne(t, log, output)).score(truth)
		total.add(n)
		if n.certainWrong > 0 {
			t.Errorf("seed %d (%s): %+v", seed, ids.name, n)
		}
	}
	t.Logf("%+v", total)
	if total.percent(total.certainRight) < leastCertain {
		t.Errorf("too few matches were certain for this to show anything: %+v", total)
	}
}

// Past the number of windows that are weighed for an RPC, ids and near ends
// must still find the right one.
func TestManyInstancesOfOneType(t *testing.T) {
	for _, c := range []struct {
		name       string
		config     loggen.Config
		withOutput bool
		right      float64
	}{
		{"TRACE", loggen.Config{}, false, 90},
		{"DEBUG", loggen.Config{Debug: true}, false, 80},
		{"DEBUG with ids", loggen.Config{Debug: true, Framework: true}, true, 100},
		{"DEBUG with times", loggen.Config{Debug: true, Framework: true, JSONOutput: true}, true, 100},
	} {
		t.Run(c.name, func(t *testing.T) {
			c.config.Resources, c.config.Types, c.config.Quiet = 800, 1, true
			log, output, truth := generate(t, c.config)
			if !c.withOutput {
				output = ""
			}
			if n := treeOf(convertOne(t, log, output)).score(truth); n.calls != len(truth) || n.certainWrong > 0 || n.percent(n.right) < c.right {
				t.Errorf("got %+v of %d calls, want at least %v%% right", n, len(truth), c.right)
			}
		})
	}
}
