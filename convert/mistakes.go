package convert

import (
	"fmt"
	"io"

	"github.com/tfspan/tfspan/convert/internal/foreign"
)

// notALog returns [ErrNotALog] with what the file is instead, if that is known,
// and on a second line what to do.
func notALog(name string, kind *foreign.Kind, ui io.Reader) error {
	switch {
	case ui != nil && !kind.IsOtherFile() && foreign.IsLog(ui):
		return fmt.Errorf("%s: %w, but the file given with --ui is one\nThey are swapped: name the log first, and give Terraform's output with --ui", name, ErrNotALog)
	case kind == nil:
		return fmt.Errorf("%s: %w\n%s", name, ErrNotALog, kind.Advice())
	}
	return fmt.Errorf("%s: this file is %s, %w\n%s", name, kind, ErrNotALog, kind.Advice())
}
