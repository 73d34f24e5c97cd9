package child

import (
	"fmt"
	"strings"
	"testing"
)

func TestAnAsideWaitsForTheEndOfALine(t *testing.T) {
	for name, test := range map[string]struct {
		out, err, then, want string
	}{
		"nothing printed":      {want: "note\n"},
		"a whole line":         {out: "a\n", then: "b\n", want: "a\nnote\nb\n"},
		"half a line":          {out: "a", then: "b\n", want: "ab\nnote\n"},
		"a prompt":             {out: "\x1b[1mEnter a value:\x1b[0m ", then: "\n", want: "\x1b[1mEnter a value:\x1b[0m \nnote\n"},
		"a colour reset":       {out: "a\n\x1b[0m", then: "b\n", want: "a\n\x1b[0mnote\nb\n"},
		"half an escape":       {out: "a\n\x1b[3", then: "1mb\n", want: "a\n\x1b[31mb\nnote\n"},
		"a line never ended":   {out: "a", want: "a\nnote\n"},
		"the other one's line": {err: "a", then: "b\n", want: "ab\n\nnote\n"},
	} {
		var screen strings.Builder
		aside := NewAside(&screen)
		stdout, stderr := aside.beside(&screen), aside.beside(&screen)
		fmt.Fprint(stdout, test.out)
		fmt.Fprint(stderr, test.err)
		wasClear := aside.Clear()
		fmt.Fprint(aside, "note\n")
		if printed := strings.Contains(screen.String(), "note"); printed != wasClear {
			t.Errorf("%s: clear: %v, printed: %v", name, wasClear, printed)
		}
		fmt.Fprint(stdout, test.then)
		aside.end()
		if screen.String() != test.want {
			t.Errorf("%s: got %q", name, &screen)
		}
	}
}
