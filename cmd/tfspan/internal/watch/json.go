package watch

import (
	"bytes"
	"encoding/json"
	"io"

	"github.com/tfspan/tfspan/cmd/tfspan/internal/activity"
	"github.com/tfspan/tfspan/internal/safejson"
	"github.com/tfspan/tfspan/spans/analysis"
)

// JSONLines is a display for programs.
type JSONLines struct{ Lines }

type statusJSON struct {
	Run       string          `json:"run"`
	ElapsedMS int64           `json:"elapsed_ms"`
	SilentMS  int64           `json:"silent_ms"`
	Phase     string          `json:"phase"`
	Slots     int             `json:"slots"`
	Done      int             `json:"done"`
	Failed    int             `json:"failed"`
	Running   []taskJSON      `json:"running"`
	Other     []taskJSON      `json:"other"`
	Report    json.RawMessage `json:"report,omitempty"`
}

type taskJSON struct {
	Address   string            `json:"address,omitempty"`
	Name      string            `json:"name,omitempty"`
	MS        int64             `json:"ms"`
	Doing     analysis.Category `json:"doing"`
	Operation string            `json:"operation"`
	Attempts  int               `json:"attempts"`
	Guess     bool              `json:"guess"`
	Message   string            `json:"message"`
}

// Show implements [Display].
func (j *JSONLines) Show(s activity.Status) error { return j.write(s, nil) }

// End writes the last line, which also holds what report writes.
func (j *JSONLines) End(s activity.Status, report func(io.Writer) error) error {
	var text bytes.Buffer
	if err := report(&text); err != nil {
		return err
	}
	return j.write(s, text.Bytes())
}

func (j *JSONLines) write(s activity.Status, report json.RawMessage) error {
	line := statusJSON{
		Run: s.Run, ElapsedMS: s.Elapsed.Milliseconds(), SilentMS: s.Silence.Milliseconds(), Phase: s.Phase,
		Slots: s.Slots, Done: s.Done, Failed: s.Failed, Running: tasksJSON(s.Running), Other: tasksJSON(s.Other), Report: report,
	}
	for i := range line.Running {
		line.Running[i].Address, line.Running[i].Name = line.Running[i].Name, ""
	}
	return safejson.NewEncoder(j.Out).Encode(line)
}

func tasksJSON(tasks []activity.Task) []taskJSON {
	list := make([]taskJSON, len(tasks))
	for i, t := range tasks {
		list[i] = taskJSON{
			Name: t.Name, MS: t.Elapsed.Milliseconds(), Doing: t.Category,
			Operation: t.Operation, Attempts: t.Attempts, Guess: t.Guess, Message: t.Text,
		}
	}
	return list
}
