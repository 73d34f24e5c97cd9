package main

import (
	"io"
	"os"
	"regexp"
	"strings"

	"github.com/tfspan/tfspan/cmd/tfspan/internal/load"
	"github.com/tfspan/tfspan/cmd/tfspan/internal/render"
	"github.com/tfspan/tfspan/convert"
	"github.com/tfspan/tfspan/exporter"
	"github.com/tfspan/tfspan/spans"
	"github.com/tfspan/tfspan/spans/analysis"
)

// showCommands returns a function that gives the "tfspan show" command behind a
// cause, or "" where no command would work as it is typed.
func (in *input) showCommands(logs []string, origins load.Origins) func(*convert.Run, analysis.Cause) string {
	var flags []string
	if in.ui != "" {
		flags = append(flags, "--ui", in.ui)
	}
	if in.run != 0 {
		flags = append(flags, "--run", in.run.String())
	}
	if zone := in.timezone.String(); zone != "" {
		flags = append(flags, "--timezone", zone)
	}
	return func(run *convert.Run, c analysis.Cause) string {
		origin, subject := load.Origin{Path: logs[0], Span: c.Span, InGroup: c.Unit != ""}, c.Address
		if in.join != "" {
			origin = origins[c.Span]
		}
		log := origin.Path
		switch {
		case in.redact || in.ui != "" && !isFile(in.ui): // redaction changes addresses and ids
			return ""
		case run.Trace.Root.Kind == spans.Group && c.Unit == "": // no run's lines back it
			return ""
		case subject == "" || origin.InGroup || !isTypable(subject): // units may share an address
			subject = origin.Span.String()
		}
		if origin.Span == (spans.SpanID{}) || !isRawLog(log) {
			return ""
		}
		if strings.HasPrefix(log, "-") {
			log = "./" + log
		}
		command := "tfspan show"
		for _, arg := range append([]string{log, subject}, flags...) {
			command += " " + shellQuoted(arg)
		}
		if !isTypable(command) {
			return ""
		}
		return command
	}
}

// isFile reports whether a path can be read again, as a pipe cannot.
func isFile(path string) bool {
	info, err := os.Stat(path)
	return path != "-" && !strings.HasPrefix(path, "/dev/") && err == nil && info.Mode().IsRegular()
}

// isRawLog reports whether a path is a file other than a saved trace.
func isRawLog(path string) bool {
	if !isFile(path) {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	head, err := io.ReadAll(io.LimitReader(file, 4096))
	return err == nil && !exporter.IsSaved(head)
}

// isTypable reports whether text is printed as it is.
func isTypable(text string) bool { return render.Printable(text) == text }

var plainWord = regexp.MustCompile(`^[A-Za-z0-9_./:+,@-]+$`)

// shellQuoted returns text as one word of a POSIX shell.
func shellQuoted(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
