package main

import (
	"path/filepath"
	"strings"

	"github.com/tfspan/tfspan/cmd/tfspan/internal/console"
)

// extensionFormats holds the --format that a file's name promises.
var extensionFormats = map[string]string{".json": "json", ".md": "markdown", ".markdown": "markdown", ".html": "html", ".htm": "html", ".csv": "csv"}

// warnOfExtension notes when -o names a file for another format than the one
// that is written to it.
func warnOfExtension(con *console.Console, output, format string) {
	if promised := extensionFormats[strings.ToLower(filepath.Ext(output))]; promised != "" && promised != format {
		con.Notef("%s gets %s, not %s: --format chooses the format, whatever the file's name", output, format, promised)
	}
}
