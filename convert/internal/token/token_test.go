package token

import "testing"

func TestIDIsFoundHoweverARequestWritesIt(t *testing.T) {
	for _, c := range []struct {
		id, request string
		want        bool
	}{
		{"arn:aws:iam::1:role/App", "RoleArn=arn%3Aaws%3Aiam%3A%3A1%3Arole%2Fapp", true},
		{"/config/db", `{"Name":"\u002fconfig\/db"}`, true},
		{"projects/lab/sec...ets/app", "/v1/projects/lab/secrets/app", true},
		{"app", "Name=app-2", false},
		{"", "Name=", false},
	} {
		if set, _ := NewSet(16, c.request); NewID(c.id).In(set) != c.want {
			t.Errorf("%q in %q is not %v", c.id, c.request, c.want)
		}
	}
}

func TestSetKeepsTheFirstWordsAndSaysSo(t *testing.T) {
	set, sequence := NewSet(2, "c b", "a")
	if !set.Partial || !NewID("b c").In(set) || NewID("a").In(set) {
		t.Errorf("got %+v", set)
	}
	if _, other := NewSet(2, "b c", "a"); other == sequence {
		t.Error("the order of the words is lost")
	}
}
