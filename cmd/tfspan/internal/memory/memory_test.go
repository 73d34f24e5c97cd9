package memory

import "testing"

func TestRoom(t *testing.T) {
	for liveMiB, want := range map[uint64]uint64{4: 32, 60: 60, 150: 50, 190: 19, 1000: 500} {
		if got := room(liveMiB<<20) >> 20; got != want {
			t.Errorf("a live heap of %d MiB may grow by %d, want %d", liveMiB, got, want)
		}
	}
}
