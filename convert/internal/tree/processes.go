package tree

import (
	"cmp"
	"strings"

	"github.com/tfspan/tfspan/convert/internal/attribute"
	"github.com/tfspan/tfspan/convert/internal/outline"
	"github.com/tfspan/tfspan/spans"
)

// pluginService returns a process's service, or failing that the named one.
func pluginService(p *outline.Process, name string) spans.Service {
	if p != nil {
		return spans.Service{Name: cmp.Or(p.Name, "terraform-provider"), Version: p.Version}
	}
	return spans.Service{Name: cmp.Or(name, "terraform-provider")}
}

func processSpan(parent *spans.Span, run *attribute.Run, p *outline.Process) *spans.Span {
	timing := spans.Logged
	if !p.Exited() && run.LeftOpen {
		timing = spans.Unfinished
	} else if !p.Exited() || !p.Launched {
		timing = spans.Inferred
	}
	service := pluginService(p, "")
	s := newSpan(parent, spans.Provider, service.Name, p.Start, p.End, timing)
	if p.PID != 0 {
		s.Attrs.SetInt(spans.KeyPID, int64(p.PID))
	}
	// A plugin that is slow to stop is killed, which fails nothing.
	if p.Crashed || p.Cause != "" && len(run.Failures) > 0 {
		s.Failed, s.Error = true, p.Cause
	}
	if p.Provisioner {
		s.Kind = spans.Step
		s.Attrs.SetStr(spans.KeyStep, spans.StepProvisioner)
		return s
	}
	s.Service = service
	s.Attrs.SetStr(spans.KeyProviderAddress, p.Address)
	if config := run.Configs[p]; config != nil {
		if strings.Contains(config.Type, "/") {
			s.Attrs.SetStr(spans.KeyProviderAddress, config.Type)
		}
		s.Attrs.SetStr(spans.KeyProviderAlias, config.Alias)
	}
	if p.Serving.Known() {
		newSpan(s, spans.PluginStart, "plugin start", p.Start, p.Serving, spans.Logged)
	} else if p.Launched && timing == spans.Unfinished {
		newSpan(s, spans.PluginStart, "plugin start", p.Start, p.Start, spans.Unfinished)
	}
	return s
}
