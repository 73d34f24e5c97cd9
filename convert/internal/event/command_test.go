package event

import "testing"

func TestArgumentsFromEverySource(t *testing.T) {
	const failure = `vertex "aws_vpc.a" error: no such private gateway`
	for name, c := range map[string]struct {
		lines       []string
		command     string
		parallelism int
	}{
		"typed":       {[]string{`CLI args: []string{"/bin/tofu", "apply", "--parallelism", "3", "--var=x=private gateway"}`}, "apply", 3},
		"import":      {[]string{`CLI args: []string{"tofu", "import", "aws_vpc.a", "private gateway"}`}, "import", 0},
		"chdir":       {[]string{`CLI args: []string{"tofu", "-chdir=plan", "state", "mv", "-var", "x=private gateway"}`}, "state mv", 0},
		"chdir apart": {[]string{`CLI args: []string{"tofu", "--chdir", "plan", "init", "-backend-config=key=private gateway"}`}, "init", 0},
		"variable":    {[]string{`CLI args: []string{"tofu", "plan"}`, `TF_CLI_ARGS_plan value: "-parallelism=4 -var 'x=private gateway'"`}, "plan", 4},
		"typed wins": {[]string{
			`CLI args: []string{"tofu", "plan", "-parallelism=2"}`, `TF_CLI_ARGS value: "-parallelism=4 -var=x=private\\ gateway"`,
		}, "plan", 2},
		"the general variable wins": {[]string{
			`CLI args: []string{"tofu", "plan"}`, `TF_CLI_ARGS value: "-parallelism=4"`, `TF_CLI_ARGS_plan value: "-parallelism=5 -var \"x=private gateway\""`,
		}, "plan", 4},
		"merged": {[]string{
			`CLI args: []string{"terraform", "plan"}`, `TF_CLI_ARGS value: "-parallelism=4 -var 'x=private gateway'"`,
			`CLI command args: []string{"plan", "-parallelism=4", "-var", "x=private gateway"}`,
		}, "plan", 4},
	} {
		events := decode(append(c.lines, failure)...)
		if len(events) != 2 {
			t.Fatalf("%s: got %d events, want a command and a failure", name, len(events))
		}
		if command, summary := events[0].(*Command), events[1].(*Failure).Summary; command.Name != c.command || command.Parallelism != c.parallelism || summary != "no such REDACTED" {
			t.Errorf("%s: got %+v and %q", name, command, summary)
		}
	}
}
