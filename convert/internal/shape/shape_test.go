package shape

import "testing"

func TestNumber(t *testing.T) {
	for text, want := range map[string]int{"429": 429, "1.234567e+06": 1234567, "": 0, "-1": 0, "NaN": 0, "1e99": 0, "12ms": 0} {
		if got := Number(text); got != want {
			t.Errorf("%q gives %d", text, got)
		}
	}
}

func TestWhatMightBeASecretIsNoWord(t *testing.T) {
	for text, want := range map[string]bool{"getIamPolicy": true, "AKIAEXAMPLE": false, "hunter2": false, "a b": false, "": false} {
		if IsWord(text) != want {
			t.Errorf("%q: want %v", text, want)
		}
	}
}
