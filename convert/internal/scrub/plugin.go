package scrub

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/tfspan/tfspan/convert/internal/event"
	"github.com/tfspan/tfspan/convert/internal/httplog"
	"github.com/tfspan/tfspan/convert/internal/record"
	"github.com/tfspan/tfspan/convert/internal/shape"
	"github.com/tfspan/tfspan/convert/internal/vocab"
)

var families = []string{"provider", "provisioner", "plugin"}

// logger keeps the name of a plugin's or a backend's logger.
func (r *rewriter) logger(name string) string {
	return r.loggers.get(name, func(name string) string {
		family, binary, _ := strings.Cut(strings.TrimPrefix(name, "unmanaged."), ".")
		switch isPlugin := slices.Contains(families, family); {
		case name == "" || isPlugin && (binary == "" || binary == "stdio"):
			return name
		case isPlugin:
			return family + "." + r.binary(binary)
		case strings.HasSuffix(name, ".ui"):
			return outputLogger
		case vocab.HasAll(family):
			return family
		case strings.HasPrefix(family, "backend"):
			return "backend-other"
		}
		return "sdk" // in JSON a plugin's own module replaces the logger
	})
}

// pluginLine takes a line that a plugin wrote, or that core wrote about one.
func (s *Scrubber) pluginLine(l *Line, rec *record.Record) {
	family, binary, _ := strings.Cut(strings.TrimPrefix(rec.Logger, "unmanaged."), ".")
	switch {
	case family != "" && !slices.Contains(families, family):
		s.relayedLine(l, rec, "", rec.Text)
	case binary == "stdio":
	case binary != "":
		s.relayedLine(l, rec, binary, rec.Text)
	case s.hostLine(l, rec):
	case rec.Coarse && strings.HasPrefix(rec.Text, "terraform"):
		// Releases before 0.11 name the plugin in the text.
		//	terraform: aws-provider (internal) 2017/09/05 13:52:37 [DEBUG] …
		binary, text, _ := strings.Cut(rec.Text, ":")
		s.relayedLine(l, rec, binary, strings.TrimPrefix(text, " "))
	}
}

// plugin process exited: path=.terraform/providers/…/terraform-provider-aws_v6.46.0 pid=11847 error="exit status 2"
func (s *Scrubber) hostLine(l *Line, rec *record.Record) bool {
	message, _, _ := strings.Cut(rec.Message(), "\n")
	text, ok := s.rewrite(hostForms, message, false)
	if !ok {
		return false
	}
	l.Message, l.Logger = text, cmp.Or(l.Logger, "plugin")
	fields := s.fieldsOf(rec)
	l.add("path", s.binaryPath(fields.Get("path")+fields.Get("plugin")))
	if args := rec.Head() + fields.Get("args"); strings.Contains(args, "internal-plugin") && len(fields) > 0 {
		l.add("args", strings.NewReplacer(`", "`, ",", `"`, "", "}", "").Replace(s.builtInPlugin(args)))
	}
	if pid := fields.Get("pid") + fields.Get("id"); shape.Number(pid) != 0 {
		l.add("pid", pid)
	}
	l.add("error", s.summary(fields.Get("error")))
	return true
}

func (l *Line) add(key, value string) {
	if value != "" {
		l.Fields = append(l.Fields, record.Field{Key: key, Value: strings.Clone(value)})
	}
}

// relayedLine takes what a plugin wrote. The binary is empty in JSON logs.
func (s *Scrubber) relayedLine(l *Line, rec *record.Record, binary, text string) {
	if rec.Level == record.Trace && event.IsChatter(text) && !strings.Contains(text, "\n") {
		return
	}
	if builtIn, rest, ok := strings.Cut(text[:min(len(text), 64)], "-provider (internal) "); ok && strings.TrimSuffix(binary, ".exe") == "terraform" {
		binary, text = "terraform-provider-"+builtIn, text[min(len(text), 64)-len(rest):]
		l.Logger = ""
	}
	if l.Logger == "" || l.Logger == "plugin" {
		l.Logger = "plugin." + s.binary(binary)
	}
	plugin, _, _ := strings.Cut(binary, "_")
	start := &callStart{Line: l, plugin: s.plugins.get(plugin, strings.Clone)}
	own, structured := rec.OwnTime()
	structured = structured || strings.Contains(rec.JSON, `"@caller"`) || rec.Cut && strings.Contains(text, "tf_req_id=")
	var fields record.Fields
	if structured {
		fields, l.own = s.fieldsOf(rec), cmp.Or(own, rec.Time)
		s.origin(start, fields)
	}
	// It bounds its RPC, or else a call that is logged only when it is over.
	l.needed = l.needed || start.requestID != "" || strings.HasSuffix(start.plugin, "databricks")
	if s.rpcLine(l, text, fields) {
		return
	}
	message, prefixed := record.StripStdPrefix(text)
	switch dialect := httplog.Find(message); {
	case dialect == nil:
	case structured || dialect.InFields:
		if !structured {
			fields = s.fieldsOf(rec)
		}
		s.calls.read(start, dialect, rec, message, fields)
		return
	default:
		if whole := wholeLines(rec, message); whole != "" {
			s.calls.open(start, dialect, rec.Logger, whole)
		}
		if !l.open {
			s.pluginMessage(l, rec, message)
		}
		return
	}
	if !structured {
		first, _, _ := strings.Cut(wholeLines(rec, text), "\n")
		if dump := s.calls.gather(rec.Logger, first, prefixed || strings.HasPrefix(first, "panic: ")); dump != nil {
			l.PartOf = dump.Number
			return
		}
	}
	s.pluginMessage(l, rec, message)
}

// wholeLines drops a line that the log ends in, since a name there may lack its end.
func wholeLines(rec *record.Record, text string) string {
	if !rec.Cut {
		return text
	}
	return text[:max(0, strings.LastIndexByte(text, '\n'))]
}

var (
	rpcShape = regexp.MustCompile(`^[A-Z][A-Za-z]+$`)
	typeKeys = []string{"tf_resource_type", "tf_data_source_type", "tf_ephemeral_resource_type", "tf_list_resource_type", "tf_action_type"}
)

// origin keeps the fields that say whose a structured line is.
func (s *Scrubber) origin(start *callStart, fields record.Fields) {
	if address := fields.Get("tf_provider_addr"); start.plugin == "" && strings.Contains(address, "/") {
		start.add("tf_provider_addr", s.source(address))
		start.plugin = s.plugins.get("terraform-provider-"+address[strings.LastIndexByte(address, '/')+1:], strings.Clone)
	}
	id := fields.Get("tf_req_id")
	if id == "" || !shape.IsIdentifier(id) {
		return
	}
	start.requestID = s.text(id)
	start.add("tf_req_id", start.requestID)
	if method := fields.Get("tf_rpc"); s.methods.get(method, fixedMethod) != "" {
		start.add("tf_rpc", method)
	}
	for _, key := range typeKeys {
		if name := fields.Get(key); name != "" {
			start.add(key, s.types.get(name, s.resourceType))
		}
	}
}

func fixedMethod(method string) string {
	if rpcShape.MatchString(method) && vocab.HasAll(method) {
		return method
	}
	return ""
}

// rpcLine takes the lines that terraform-plugin-go writes around a request.
func (s *Scrubber) rpcLine(l *Line, text string, fields record.Fields) bool {
	for _, message := range [...]string{"Received request", "Served request", "Response contains error diagnostic", "Error from downstream"} {
		if record.IsMessage(text, message) {
			l.Message = message
			summary := strings.TrimPrefix(strings.TrimLeft(fields.Get("diagnostic_summary")+fields.Get("error"), "\n "), "| ")
			l.add("diagnostic_summary", s.summary(strings.ReplaceAll(summary, `\"`, `"`)))
			return true
		}
	}
	return false
}

func (s *Scrubber) pluginMessage(l *Line, rec *record.Record, message string) {
	if n := len(rec.Text) - len(rec.Message()); l.own != 0 && n < len(message) {
		message = message[:len(message)-n]
	}
	message, _, _ = strings.Cut(message, "\n")
	text, ok := s.rewrite(pluginForms, message, false)
	if !ok && strings.Contains(message, ": retrying in ") {
		text, _ = s.rewrite(retryForms, message, false)
	}
	l.Message = text
	// retrying request: request="GET https://example.com/state (status: 429)" timeout="1e+09" remaining=2
	if strings.HasPrefix(text, "retrying request") {
		fields := s.fieldsOf(rec)
		request, _ := s.rewrite(retriedForms, fields.Get("request"), false)
		l.Message = "retrying request"
		l.add("request", request)
		l.add("timeout", timeoutShape.FindString(fields.Get("timeout")))
	}
}

var (
	retriedForms = newForms(`{method} {url}| (status: {number})`)
	timeoutShape = regexp.MustCompile(`^(?:[\d.]+(?:e\+\d+|h|ms?|s)?)+$`)
)
