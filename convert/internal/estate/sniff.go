package estate

import (
	"io"
	"regexp"

	"github.com/tfspan/tfspan/convert/internal/record"
)

// How far [IsConsole] reads for a sign of many units: in all, and into a run that
// Terragrunt did not label.
const (
	maxSniffedBytes   = 8 << 20
	maxSniffedRecords = 200
)

// Terragrunt and scripts ask these of Terraform before any real work.
//
//	CLI args: []string{"tofu", "output", "-json"}
var (
	commandLine = regexp.MustCompile(`^CLI args: `)
	query       = regexp.MustCompile(`"(?:output|-{0,2}version)"`)
)

// IsConsole reports whether a log is Terragrunt's console for many units. It reads
// no further than it must, which for a plain log is a few lines.
func IsConsole(log io.Reader) bool {
	var (
		s       = newScanner(log, maxSniffedBytes)
		queue   queue
		labels  = map[bool]string{} // JSON calls one unit by two paths, of which one is absolute
		records int
	)
	for s.bytes < maxSniffedBytes && s.scan() {
		if s.isMessage && s.Relayed {
			label := labelOf(s.Unit)
			if first, ok := labels[isAbsolute(label)]; ok && first != label {
				return true
			}
			if label == "." {
				return false // the one unit of the command has begun, and its dependencies come first
			}
			labels[isAbsolute(label)] = label
			continue
		}
		if queue.read(&s.line) {
			return true
		}
		if header, ok := record.FindHeader(s.text); ok && !s.isMessage {
			records++
			if commandLine.MatchString(header.Text) {
				if !query.MatchString(header.Text) {
					return false
				}
				records = 0
			}
			if records > maxSniffedRecords {
				return false
			}
		}
	}
	return false
}
