package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

const estateUnits = 400

// BenchmarkEstate converts and reports 400 units of 50 resources at TRACE, as a
// folder of logs and as Terragrunt's console. Each should take under 20 s and 512 MB.
func BenchmarkEstate(b *testing.B) {
	w := newWorkbench(b)
	w.run(b, "mkdir", "logs")
	for unit := range estateUnits {
		w.run(b, "./genlog", "-resources", "50", "-seed", strconv.Itoa(unit+1), "-o", "unit")
		w.run(b, "mv", "unit.log", unitLog(unit))
	}
	for _, c := range []struct {
		name string
		args []string
		wrap func(unit int, lines []string) string
	}{
		{"folder", []string{"--join", "estate", "logs"}, nil},
		{"json", []string{"console.log"}, asJSONMessage},
		{"pretty", []string{"console.log"}, asPrettyMessages},
	} {
		b.Run(c.name, func(b *testing.B) {
			if c.wrap != nil {
				w.writeConsole(b, c.wrap)
			}
			for _, command := range []string{"convert", "report"} {
				b.Run(command, func(b *testing.B) {
					var took cost
					for b.Loop() {
						took = w.run(b, append([]string{"./tfspan", command}, c.args...)...)
					}
					b.ReportMetric(took.cpu.Seconds(), "CPU-s")
					b.ReportMetric(took.peakMB, "MB")
				})
			}
		})
	}
}

func unitLog(unit int) string { return fmt.Sprintf("logs/unit-%d.log", unit) }

// writeConsole has ten units at a time take turns, twenty lines each.
func (w workbench) writeConsole(b *testing.B, wrap func(unit int, lines []string) string) {
	const together, turn = 10, 20
	file, err := os.Create(filepath.Join(string(w), "console.log"))
	if err != nil {
		b.Fatal(err)
	}
	defer file.Close()
	console := bufio.NewWriter(file)
	for first := 0; first < estateUnits; first += together {
		var logs [together][]string
		for i := range logs {
			logs[i] = slices.Collect(strings.Lines(readFile(b, filepath.Join(string(w), unitLog(first+i)))))
		}
		for more := true; more; {
			more = false
			for i, lines := range logs {
				if n := min(turn, len(lines)); n > 0 {
					_, _ = console.WriteString(wrap(first+i, lines[:n])) // Flush has the error
					logs[i], more = lines[n:], true
				}
			}
		}
	}
	if err := console.Flush(); err != nil {
		b.Fatal(err)
	}
}

func asJSONMessage(unit int, lines []string) string {
	message, _ := json.Marshal(strings.Join(lines, "")) // a string cannot fail
	return fmt.Sprintf(`{"time":"2026-01-05T09:00:00Z", "level":"stderr", "working-dir":"unit-%d", "tf-path":"terraform", "msg":%s}`+"\n", unit, message)
}

func asPrettyMessages(unit int, lines []string) string {
	var messages strings.Builder
	for _, line := range lines {
		clock, level := "09:00:00.000", "STDERR"
		if header, text, ok := strings.Cut(line, "] "); ok && strings.HasPrefix(header, "2026-") {
			clock, level, line = header[len("2026-01-05T"):][:len(clock)], header[strings.IndexByte(header, '[')+1:], "TF_LOG: "+strings.TrimLeft(text, " ")
		}
		fmt.Fprintf(&messages, "\x1b[0;90m%s\x1b[0m \x1b[0;32m%-6s\x1b[0m \x1b[0;38;5;66m[unit-%d] \x1b[0m\x1b[0;36mterraform: \x1b[0m%s", clock, level, unit, line)
	}
	return messages.String()
}
