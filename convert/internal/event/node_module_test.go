package event

import "testing"

func TestModuleInstance(t *testing.T) {
	for address, want := range map[string]string{
		`t.a["module.x."]`:                        "",
		`module.a[0].data.t.b`:                    "module.a[0]",
		`module.a["x\"].module.y."].module.b.t.c`: `module.a["x\"].module.y."].module.b`,
		`module.a.t.module["k"]`:                  "module.a",
	} {
		if got := parseNode(address).ModuleInstance(); got != want {
			t.Errorf("%s is in %s, want %s", address, got, want)
		}
	}
}
