package spans_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tfspan/tfspan/spans"
)

// privateGroup has two units, of which the second depends on the first.
func privateGroup() *spans.Trace {
	var traces []*spans.Trace
	for _, unit := range []string{"private/network", `private/app["private"]`} {
		p := sample()
		p.Root.Attrs.SetStr(spans.KeyUnit, unit)
		p.slow.Name = `module.m["private"].a.slow["private"]`
		p.slow.Attrs.SetStr(spans.KeyAddress, p.slow.Name)
		p.slow.Attrs.SetStr(spans.KeyModule, `module.m["private"]`)
		traces = append(traces, p.Trace)
	}
	traces[1].Root.Attrs.SetStr(spans.KeyDependsOn, "private/skipped\nprivate/network")
	return spans.Join("deploy", traces...)
}

func redacted(keys ...string) *spans.Trace {
	group := privateGroup()
	for _, key := range keys {
		group.RedactWith([]byte(key))
	}
	return group
}

func TestRedactHidesANameAlikeEverywhere(t *testing.T) {
	for _, key := range []string{"", "a key"} {
		group := redacted(key)
		if err := group.Validate(); err != nil || group.Root.Name != "deploy" {
			t.Fatalf("got %s, %v", group.Root.Name, err)
		}
		network, app := group.Root.Children[0].Attrs, group.Root.Children[1].Attrs
		needs := strings.Split(app.Str(spans.KeyDependsOn), "\n")
		if len(needs) != 2 || needs[1] != network.Str(spans.KeyUnit) || slices.Contains(needs, app.Str(spans.KeyUnit)) {
			t.Errorf("the units are %v and %v", network, app)
		}
		for s := range group.Root.All() {
			if !strings.HasPrefix(s.Attrs.Str(spans.KeyAddress), s.Attrs.Str(spans.KeyModule)) {
				t.Errorf("the module is not the start of the address: %v", s.Attrs)
			}
			for _, attr := range append(spans.Attrs{{Value: s.Name}}, s.Attrs...) {
				if text, _ := attr.Value.(string); strings.Contains(text, "private") {
					t.Errorf("%s is %q", attr.Key, text)
				}
			}
		}
	}
}

func TestKeyedHashesDependOnTheKeyAlone(t *testing.T) {
	want := redacted("one")
	for _, keys := range [][]string{{"one"}, {"", "one"}, {"one", "one"}, {"one", ""}, {"one", "two"}} {
		if got := redacted(keys...); got.ID != want.ID {
			t.Errorf("the keys %q give:\n%s", keys, got.Dump())
		}
	}
	for _, other := range []string{"", "two"} {
		hashes := regexp.MustCompile(`#[0-9a-f]{12}`).FindAllString(redacted(other).Dump(), -1)
		if len(hashes) == 0 || slices.ContainsFunc(hashes, func(hash string) bool { return strings.Contains(want.Dump(), hash) }) {
			t.Errorf("the key %q gives %q, and another gives:\n%s", other, hashes, want.Dump())
		}
	}
}
