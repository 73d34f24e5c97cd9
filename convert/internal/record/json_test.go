package record

import (
	"encoding/json"
	"testing"
)

func TestCutJSONStringAgreesWithPackageJSON(t *testing.T) {
	for _, quoted := range []string{`""`, `"plain é"`, `"a\\\"b\"\/\b\f\n\r\t\\"`, `"\u003ca\u003e\u001b[0m \ud83d\ude00\u00e9"`} {
		var want string
		if err := json.Unmarshal([]byte(quoted), &want); err != nil {
			t.Fatal(err)
		}
		if got, after, ok := cutJSONString(quoted[1:] + `, "b"}`); got != want || after != `, "b"}` || !ok {
			t.Errorf("%s gives %q before %q", quoted, got, after)
		}
	}
	for _, cut := range []string{`no end`, `a\`, `a\u00`, `a\"`, `\x"`} {
		if _, _, ok := cutJSONString(cut); ok {
			t.Errorf("%s is taken for a string", cut)
		}
	}
}
