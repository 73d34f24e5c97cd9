package record

import (
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"
)

func readAll(t *testing.T, log string) []Record {
	t.Helper()
	var records []Record
	for r := NewReader(strings.NewReader(log), nil); ; {
		var rec Record
		if err := r.Read(&rec); errors.Is(err, io.EOF) {
			return records
		} else if err != nil {
			t.Fatal(err)
		}
		records = append(records, rec)
	}
}

func TestHeaders(t *testing.T) {
	for _, c := range []struct {
		line, utc    string
		level        Level
		logger, text string
	}{
		{"2024-02-29T23:59:59.001Z [INFO]  Terraform version: 1.7.3", "2024-02-29T23:59:59.001Z", Info, "", "Terraform version: 1.7.3"},
		{"2024-03-01T01:00:00.250+0530 [DEBUG] provider: using plugin: version=5", "2024-02-29T19:30:00.25Z", Debug, "provider", "using plugin: version=5"},
		{"2099-12-31T20:00:00.000-0400 [TRACE] providercache.Dir: scanning", "2100-01-01T00:00:00Z", Trace, "", "providercache.Dir: scanning"},
		{"2024-03-01T01:00:00.250Z [DEBUG] provider.terraform-provider-aws", "2024-03-01T01:00:00.25Z", Debug, "provider.terraform-provider-aws", ""},
		{"2017/09/05 13:52:36 [WARN] plugin: closing", "2017-09-05T13:52:36Z", Warn, "plugin", "closing"},
		{"2015/05/10 16:31:08 Detected home directory", "2015-05-10T16:31:08Z", NoLevel, "", "Detected home directory"},
		{`{"@level":"error","@message":"a \"b\"\n","@module":"sdk.proto","@timestamp":"2024-01-15T09:52:18.086025+01:00"}`, "2024-01-15T08:52:18.086025Z", Error, "sdk.proto", "a \"b\"\n"},
	} {
		got := readAll(t, c.line+"\n")[0]
		if utc := time.Unix(0, got.Time).UTC().Format(time.RFC3339Nano); utc != c.utc || got.Level != c.level || got.Logger != c.logger || got.Text != c.text {
			t.Errorf("%s\ngot %s %+v", c.line, utc, got)
		}
	}
}

func TestEveryDateAgreesWithPackageTime(t *testing.T) {
	for day := time.Date(2000, 1, 1, 23, 59, 58, 0, time.UTC); day.Year() < 2100; day = day.AddDate(0, 0, 1) {
		if got, _ := parseTime(day.Format(time.RFC3339)); got.nanos != day.UnixNano() {
			t.Fatalf("%v was read as %v", day, time.Unix(0, got.nanos).UTC())
		}
	}
}

func TestFields(t *testing.T) {
	for _, c := range []struct {
		name, text string
		want       Fields
	}{
		{"quoted and bare", `sent: a=1 b="x y=2" c="" d=\n`, Fields{{"a", "1"}, {"b", "x y=2"}, {"c", ""}, {"d", `\n`}}},
		{"escaped quote", `sent: a="say \" b=2" c=3`, Fields{{"a", `say \" b=2`}, {"c", "3"}}},
		{"raw quotes and newlines, up to 1.5", "sent: a=\"{\"k\": \"v\"}\nmore\" b=2", Fields{{"a", "{\"k\": \"v\"}\nmore"}, {"b", "2"}}},
		{"resumed after a block", "sent: a=1\n  body=\n  | x=9\n  | y\n   b=2", Fields{{"a", "1"}, {"body", "\n  | x=9\n  | y"}, {"b", "2"}}},
		{"block first", "sent:\n  body=\n  | x\n   b=2", Fields{{"body", "\n  | x"}, {"b", "2"}}},
		{"list", `starting: args=["a", "b"] pid=7`, Fields{{"args", `["a",`}, {"pid", "7"}}},
		{"after a message of many lines", "Request:\nGET /?a=1 HTTP/1.1\n--: id=7 timestamp=1", Fields{{"id", "7"}, {"timestamp", "1"}}},
		{"none", "a: b: c", nil},
	} {
		rec := readAll(t, "2024-03-01T01:00:00.250Z [DEBUG] provider.x: "+c.text+"\n")[0]
		if got := rec.AppendFields(nil); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q", c.name, got)
		}
	}
}

func TestImitatedFieldHasNoValue(t *testing.T) {
	if got := (Fields{{"id", "secret"}, {"id", "7"}}).Get("id"); got != "" {
		t.Errorf("got %q", got)
	}
}

func TestCutFieldIsDropped(t *testing.T) {
	rec := readAll(t, "2024-03-01T01:00:00.250Z [DEBUG] provider: plugin started: path=a pid=12")[0]
	if got := rec.AppendFields(nil); !slices.Equal(got, Fields{{"path", "a"}}) {
		t.Errorf("got %q", got)
	}
}

func FuzzReader(f *testing.F) {
	f.Add("2024-03-01T01:00:00.250Z [DEBUG] provider.x: sent: a=\"1\"\n  body=\n  | x\n   timestamp=2024-03-01T01:00:00.249Z\n")
	f.Add("| 2017/09/05 13:52:36 [INFO] Terraform version: 0.9.11 | |\r\n\x1b[1m\x00\xff")
	f.Add("2026-02-01T08:15:00.123456Z 01E {\"@level\":\"info\",\"@message\":\"a\",\n2026-02-01T08:15:00.123456Z 01E+\"@timestamp\":\"2024-01-15T09:52:18.086025Z\"}\n")
	f.Add("\xff\xfe2\x000\x00")
	f.Fuzz(func(t *testing.T, log string) {
		line := 0
		for r := NewReader(strings.NewReader(log), nil); ; {
			var rec Record
			if r.Read(&rec) != nil {
				return
			}
			rec.AppendFields(nil)
			rec.OwnTime()
			if rec.Line <= line || !strings.HasPrefix(rec.Text, rec.Message()) || rec.JSON == "" && !utf8.ValidString(rec.Text) {
				t.Fatalf("after line %d got %+v", line, rec)
			}
			line = rec.Line
		}
	})
}

func FuzzRepairs(f *testing.F) {
	f.Add(stamp + "a" + stamp + "alone\n" + stamp + "second\n2024-03-01T00:00:00.250Z [INFO] b\n" + stamp + "second\n")
	f.Add("10:00:00.120 INFO   [a] tofu: TF_LOG: alone\n10:00:00.121 STDERR [a] tofu:  timestamp=2024-03-01T10:00:00.120Z\n* Failed to execute \"\n  " + stamp + "alone\n")
	f.Add(`{"time":"", "level":"stderr", "tf-path":"tofu", "msg":"` + stamp + `a\nb"}` + "\ntime=2024-03-01T01:00:00Z level=info tf-path=tofu msg=TF_LOG: a\n")
	f.Add("2020/03/29 01:59:59 [INFO] alone\n2020/03/29 03:00:00 [INFO] a\n2020/03/29 03:00:00 [INFO] a\n")
	f.Fuzz(func(t *testing.T, log string) {
		for r, rec := NewReader(strings.NewReader(log), testRuns), new(Record); r.Read(rec) == nil; r.Unfinished() {
			if line := rec.Line - int(rec.Inserted); line < 1 || line > r.Line() || rec.OneLine && strings.Contains(rec.Text, "\n") {
				t.Fatalf("by line %d got %+v", r.Line(), rec)
			}
		}
	})
}
