package main

import (
	"io"
	"os"
	"path/filepath"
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
func (in *input) showCommands(logs []string) func(*convert.Run, analysis.Cause) string {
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
	entries := load.List(logs)
	return func(run *convert.Run, c analysis.Cause) string {
		log, subject := logs[0], c.Address
		switch {
		case in.redact || in.ui != "" && !isFile(in.ui): // redaction changes addresses and ids
			return ""
		case run.Trace.Root.Kind == spans.Group && c.Unit == "": // no run's lines back it
			return ""
		case in.join != "": // so does joining change ids
			log = fileOf(c.Unit, entries)
		case subject == "" || c.Unit != "" || !isTypable(subject): // units may share an address
			subject = c.Span.String()
		}
		if subject == "" || c.Span == (spans.SpanID{}) || !isRawLog(log) {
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

// fileOf returns the one file that a unit can be named for, or "".
func fileOf(unit string, entries []load.Entry) (path string) {
	for _, e := range entries {
		if !strings.HasSuffix("/"+filepath.ToSlash(filepath.Clean(e.Path)), "/"+unit) {
			continue
		}
		if path != "" {
			return ""
		}
		path = e.Path
	}
	return path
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
