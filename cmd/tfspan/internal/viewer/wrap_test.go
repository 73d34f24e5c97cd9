package viewer

import "testing"

func TestPieces(t *testing.T) {
	for text, want := range map[string]string{
		"":                                      "",
		"a no-op on example.com took 1.5s.":     "a no-op on example.com took 1.5s.|",
		"Try -parallelism=50, or --ui":          "Try |<-parallelism=50>, or |<--ui>",
		`in module.app.aws_iam_role.task["a"]`:  `in module|.app|.aws_iam_role|.task|["a"]|`,
		"PUT /v1/projects/{name}/topics/{name}": "PUT |/v1|/projects|/{name}|/topics|/{name}|",
	} {
		got := ""
		for _, p := range pieces(text) {
			if p.IsFlag {
				got += "<" + p.Text + ">"
			} else {
				got += p.Text + "|"
			}
		}
		if got != want {
			t.Errorf("%q is cut as %q, want %q", text, got, want)
		}
	}
}
