package convert_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tfspan/tfspan/convert"
	"github.com/tfspan/tfspan/spans"
)

func excerptsOf(t *testing.T, log, subject string, opts convert.ExcerptOptions) []*convert.Excerpt {
	t.Helper()
	excerpts, err := convert.Excerpts(strings.NewReader(log), subject, opts)
	if err != nil {
		t.Fatal(err)
	}
	if !opts.Raw && hasSecret(fmt.Sprint(*excerpts[0])) {
		t.Errorf("a secret is in %v", *excerpts[0])
	}
	return excerpts
}

func (tr tree) sample(most int) (sample []*spans.Span) {
	count := map[spans.Kind]int{}
	for _, s := range slices.Backward(tr.all) {
		count[s.Kind]++
		if count[s.Kind] <= most {
			sample = append(sample, s)
		}
	}
	return sample
}

func TestEveryKindOfSpanHasLines(t *testing.T) {
	for _, name := range []string{
		"runs/approval-and-lock.log", "runs/init.log", "runs/tf0.9-built-in.log", "dialects/azurerm-per-line.log", "dialects/aws-sdk-go.log",
		"dialects/kubernetes-json.log.gz", "estate/eight-units.log.gz", "estate/json.log.gz",
	} {
		log := fixture(t, name)
		for _, s := range treeOf(convertAll(t, log, convert.Options{})...).sample(1) {
			for _, e := range excerptsOf(t, log, s.ID.String(), convert.ExcerptOptions{}) {
				if len(e.Lines) == 0 {
					t.Errorf("%s: no line for the %s %s", name, s.Kind, s.Name)
				}
			}
		}
	}
}

func TestCallIsShownWithItsOwnResponse(t *testing.T) {
	for _, name := range fixtures(t, "dialects") {
		log := fixture(t, name)
		for _, s := range treeOf(convertAll(t, log, convert.Options{})...).sample(2) {
			status := s.Attrs.Int(spans.KeyHTTPStatus)
			if s.Kind != spans.HTTP || status == 0 {
				continue
			}
			lines := excerptsOf(t, log, s.ID.String(), convert.ExcerptOptions{})[0].Lines
			if n := len(lines); n == 0 || n > 2 || lines[0].Number != s.Line || !strings.Contains(lines[n-1].Text, fmt.Sprint(status)) {
				t.Errorf("%s: %s on line %d with status %d has %v", name, s.Name, s.Line, status, lines)
			}
		}
	}
}

func TestResourceIsUntangled(t *testing.T) {
	log := fixture(t, "recorded/lifecycle-terraform-trace.log.gz")
	lines, tr := strings.Split(log, "\n"), treeOf(convertAll(t, log, convert.Options{})...)
	calls := tr.find(spans.HTTP, "")
	address := tr.above(calls[len(calls)-1], spans.Resource).Name
	own := slices.DeleteFunc(calls, func(s *spans.Span) bool {
		resource := tr.above(s, spans.Resource)
		return resource == nil || resource.Name != address
	})
	requests, responses := 0, 0
	for _, e := range excerptsOf(t, log, address, convert.ExcerptOptions{Raw: true}) {
		for _, l := range e.Lines {
			head, _, _ := strings.Cut(l.Text, "\n")
			switch {
			case !strings.HasSuffix(lines[l.Number-1], head):
				t.Errorf("line %d is not %q", l.Number, head)
			case l.Logger == "" && !strings.Contains(strings.ReplaceAll(head, `\`, ""), strings.ReplaceAll(address, `\`, "")):
				t.Errorf("line %d is not about %s: %s", l.Number, address, head)
			case strings.HasPrefix(head, "HTTP Request Sent"):
				requests++
			case strings.HasPrefix(head, "HTTP Response Received"):
				responses++
			}
		}
	}
	if requests != len(own) || responses != len(own) {
		t.Errorf("%s has %d calls, but %d requests and %d responses are shown", address, len(own), requests, responses)
	}
}

func TestRawDumpHasAllItsLines(t *testing.T) {
	log := fixture(t, "dialects/azurerm-per-line.log")
	call := treeOf(convertAll(t, log, convert.Options{})...).find(spans.HTTP, "")[0]
	text := fmt.Sprint(excerptsOf(t, log, call.ID.String(), convert.ExcerptOptions{Raw: true})[0].Lines)
	if !strings.Contains(text, "CANARY-header") || !strings.Contains(text, `{"keys":["CANARY-body"]}`) || strings.Contains(text, "adminPassword") {
		t.Errorf("got %s", text)
	}
}

func TestBackoffIsShownWithItsAttempts(t *testing.T) {
	log := readFile(t, shared(t, "cases/http-backend-429-retries.log")[0])
	wait := treeOf(convertAll(t, log, convert.Options{})...).find(spans.Wait, "backoff")[0]
	if e := excerptsOf(t, log, wait.ID.String(), convert.ExcerptOptions{})[0]; len(e.Waits) < 2 || len(e.Lines) < 3 {
		t.Errorf("got %v", *e)
	}
}

func TestResourceThatIsOnlyAwaitedHasThoseLines(t *testing.T) {
	const line = `2025-03-04T10:00:%02d.000Z [TRACE] dag/walk: vertex "root" is waiting for "aws_vpc.a"` + "\n"
	if e := excerptsOf(t, fmt.Sprintf(line+line, 5, 10), "aws_vpc.a", convert.ExcerptOptions{})[0]; len(e.Lines) != 2 {
		t.Errorf("got %v", *e)
	}
}
