package edit

import (
	"github.com/tfspan/tfspan/cmd/tfspan/internal/files"
	"github.com/tfspan/tfspan/spans"
)

// A Redaction is what --redact and --key-file ask for. The zero value does nothing.
type Redaction struct {
	On bool

	keyFile string
	key     []byte
}

// SetKeyFile reads the key. A key turns redaction on, whatever On says.
func (r *Redaction) SetKeyFile(path string) error {
	key, err := files.ReadKey(path)
	r.keyFile, r.key = path, key
	return err
}

// Paths returns the key file, if any, for [files.Outputs.Inputs].
func (r Redaction) Paths() []string {
	if r.keyFile == "" {
		return nil
	}
	return []string{r.keyFile}
}

// Apply redacts a trace. A group's runs must have their units by then.
func (r Redaction) Apply(t *spans.Trace) {
	if r.On || r.key != nil {
		t.RedactWith(r.key)
	}
}
