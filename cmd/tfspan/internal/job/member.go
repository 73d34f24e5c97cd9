package job

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/tfspan/tfspan/cmd/tfspan/internal/capture"
	"github.com/tfspan/tfspan/cmd/tfspan/internal/shim"
	"github.com/tfspan/tfspan/cmd/tfspan/internal/terragrunt"
	"github.com/tfspan/tfspan/convert"
	"github.com/tfspan/tfspan/spans"
)

// A member is one Terraform of a group, which a shim started.
type member struct {
	shim.Start
	unit    terragrunt.Unit
	log     *feed
	output  *capture.Output
	keptLog io.WriteCloser
}

// fileName is for --keep-log: 007-prod_network-apply
func fileName(number int, unit, command string) string {
	return fmt.Sprintf("%03d-%.150s-%s", number, strings.ReplaceAll(unit, "/", "_"), cmp.Or(command, "run"))
}

func (m *member) open(captured *capture.Capture, number int, redact func(*spans.Trace)) (err error) {
	name := fileName(number, m.unit.Name, m.Command)
	m.output, err = captured.NewOutput(name)
	if err != nil {
		return err
	}
	m.keptLog, err = captured.NewLog(name)
	if err != nil {
		m.output.Close()
		return err
	}
	m.log = newFeed(m.output.Since, func(t *spans.Trace) {
		label(t.Root, m.unit)
		redact(t)
	})
	return nil
}

func label(run *spans.Span, unit terragrunt.Unit) {
	run.Attrs.SetStr(spans.KeyUnit, unit.Name)
	run.Attrs.SetStr(spans.KeyLauncher, unit.Launcher)
	run.Attrs.SetStr(spans.KeyDependsOn, strings.Join(unit.DependsOn, "\n"))
	if unit.OrderKnown {
		run.Attrs.SetBool(spans.KeyOrderKnown, true)
	}
}

// follow takes the shim's reports to their end.
func (m *member) follow(next func() (shim.Report, error)) error {
	defer m.output.Close()
	defer m.keptLog.Close()
	var process *convert.Process
	for process == nil {
		report, err := next()
		if err != nil {
			break
		}
		switch {
		case report.Log != nil:
			_, _ = m.log.Write(report.Log)
			_, _ = m.keptLog.Write(report.Log)
		case report.Stdout != nil:
			_, _ = m.output.Stdout.Write(report.Stdout)
		case report.Stderr != nil:
			_, _ = m.output.Stderr.Write(report.Stderr)
		case report.Signalled:
			m.log.interrupted.Store(true)
		case report.End != nil:
			process = new(processOf(report.End.Start, report.End.End, report.End.Status, m.DetailedExitCode))
		}
	}
	runs, err := m.log.finish(process)
	if len(runs) == 0 && (err == nil || errors.Is(err, convert.ErrNotALog)) {
		return convert.ErrNotALog
	}
	return err
}
