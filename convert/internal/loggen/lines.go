package loggen

import (
	"encoding/json"
	"fmt"
	"strings"
	"time"
)

const (
	textTime = "2006-01-02T15:04:05.000Z0700"
	jsonTime = "2006-01-02T15:04:05.000000Z07:00"
)

// line writes a record. Fields are keys and values in turn.
func (g *generator) line(level, logger, message string, fields ...string) {
	if g.Debug && level == "TRACE" {
		return
	}
	if g.JSON {
		g.jsonLine(level, logger, message, fields)
		return
	}
	var b strings.Builder
	fmt.Fprintf(&b, "%s %-7s ", g.now.Format(textTime), "["+level+"]")
	if logger != "" {
		b.WriteString(logger + ": ")
	}
	b.WriteString(message)
	if len(fields) > 0 {
		b.WriteByte(':')
	}
	for i := 0; i < len(fields); i += 2 {
		switch key, value := fields[i], fields[i+1]; {
		case strings.HasSuffix(value, "\n"):
			b.WriteString("\n  " + key + "=\n  | " + value + "  ")
		case strings.ContainsAny(value, ` "*`):
			b.WriteString(" " + key + `="` + strings.ReplaceAll(value, `"`, `\"`) + `"`)
		default:
			b.WriteString(" " + key + "=" + value)
		}
	}
	fmt.Fprintln(g.log, b.String())
}

func (g *generator) jsonLine(level, logger, message string, fields []string) {
	object := map[string]any{"@level": strings.ToLower(level), "@message": message, "@timestamp": g.now.Format(jsonTime)}
	if logger != "" {
		object["@module"] = logger
	}
	for i := 0; i < len(fields); i += 2 {
		object[fields[i]] = fields[i+1]
	}
	_ = json.NewEncoder(g.log).Encode(object) // Flush reports a failed write
}

func (g *generator) core(level, format string, args ...any) {
	g.line(level, "", fmt.Sprintf(format, args...))
}

// plugin writes a provider's line.
func (g *generator) plugin(level, message string, fields ...string) {
	if g.Debug && level == "TRACE" {
		return
	}
	g.random.Shuffle(len(fields)/2, func(i, j int) {
		fields[2*i], fields[2*i+1], fields[2*j], fields[2*j+1] = fields[2*j], fields[2*j+1], fields[2*i], fields[2*i+1]
	})
	fields = append(fields, "timestamp", g.now.Format(textTime))
	g.relay(func() { g.line(level, "provider."+binary, message, fields...) })
}

// relay passes on what a provider wrote as core does: in order and a little late.
func (g *generator) relay(write func()) {
	arrives := g.now.Add(g.between(0, 3*time.Millisecond))
	if arrives.After(g.relayed) {
		g.relayed = arrives
	}
	g.after(g.relayed.Sub(g.now), write)
}

// hook writes a line of Terraform's own output. The kind is as -json has it.
func (g *generator) hook(r *resource, kind, action, message string) {
	if !g.JSONOutput {
		if message != "" {
			fmt.Fprintf(g.output, "%s: %s [id=%s]\n", r.address, message, r.id)
		}
		return
	}
	_ = json.NewEncoder(g.output).Encode(map[string]any{ // Flush reports a failed write
		"@level": "info", "@message": r.address + ": " + message, "@module": "terraform.ui", "@timestamp": g.now.Format(jsonTime),
		"type": kind, "hook": map[string]any{"resource": map[string]string{"addr": r.address}, "action": action, "id_value": r.id},
	})
}
