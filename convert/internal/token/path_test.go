package token

import "testing"

func TestPathsReadThroughCaseAndEscapes(t *testing.T) {
	want := NewPath("projects/lab/topics/app-2").Hash()
	for _, text := range []string{"/Projects/LAB/topics/app-2/", "projects%2Flab%2Ftopics%2Fapp-2", `projects\/lab:topics/app-2`} {
		if NewPath(text).Hash() != want {
			t.Errorf("%s is another path", text)
		}
	}
	if NewPath("lab/projects/topics/app-2").Hash() == want {
		t.Error("the order of segments does not count")
	}
}

func TestRelationsOfPaths(t *testing.T) {
	path := NewPath("projects/lab/networks/main/subnets/app-2")
	for _, c := range []struct {
		other                 string
		sameEnd, under, holds bool
	}{
		{"subnets/app-2", true, false, true},
		{"subnets/app-20", false, false, false},
		{"networks/main", false, true, true},
		{"networks/app-2", false, false, false},
		{"", false, false, false},
	} {
		if other := NewPath(c.other); path.SameEnd(other) != c.sameEnd || path.IsUnder(other) != c.under || path.Holds(other) != c.holds {
			t.Errorf("%q: got %v, %v and %v", c.other, path.SameEnd(other), path.IsUnder(other), path.Holds(other))
		}
	}
}
