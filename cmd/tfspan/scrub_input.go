package main

import (
	"bufio"
	"fmt"
	"io"
	"os"

	"github.com/tfspan/tfspan/cmd/tfspan/internal/console"
	"github.com/tfspan/tfspan/cmd/tfspan/internal/files"
	"github.com/tfspan/tfspan/exporter"
)

// withLog opens a log, and its output unless that path is empty. It refuses a saved
// trace. A log that is a file is an [io.Seeker], and twice says that it is read again.
func withLog(std files.Streams, con *console.Console, logPath, uiPath string, twice bool, use func(log, ui io.Reader) error) error {
	opened, err := std.Open(logPath)
	if err != nil {
		return err
	}
	defer opened.Close()
	buffered := bufio.NewReader(opened)
	if head, _ := buffered.Peek(buffered.Size()); exporter.IsSaved(head) {
		return fmt.Errorf("%s: this is a saved trace, which holds none of its log's lines\n"+
			"Give the log that it was converted from. To share the trace itself: tfspan convert --redact", files.Name(logPath))
	}
	size := std.Size(logPath)
	file, isFile := opened.(*os.File)
	isFile = isFile && size >= 0
	total := size
	if isFile && twice {
		total *= 2
	}
	bar := con.Progress("reading", total)
	defer bar.Pause()
	log := io.TeeReader(buffered, bar)
	if isFile {
		whole := io.NewSectionReader(file, 0, size)
		log = struct {
			io.Reader
			io.Seeker
		}{io.TeeReader(whole, bar), whole}
	}
	if uiPath == "" {
		return use(log, nil)
	}
	ui, err := std.Open(uiPath)
	if err != nil {
		return err
	}
	defer ui.Close()
	return use(log, ui)
}
