package event

import (
	"strings"

	"github.com/tfspan/tfspan/convert/internal/httplog"
	"github.com/tfspan/tfspan/convert/internal/record"
)

// A relayed is a line that a plugin wrote and core passed on. One that only
// begins or ends a request is an [RPC] instead.
type relayed struct {
	Pos
	Origin
	logger string
	rpc    *RPC  // nil if it belongs to no request
	said   Event // what it says, if that is neither of the RPC nor of a call
	// entry is set if it is a dialect's whole message, and opens if it is the
	// first line of one.
	entry httplog.Entry
	opens *httplog.Dialect

	// A plain line may be part of a dump. If it is not, it is the event that it
	// looks like, if any.
	plain         bool
	text          string
	startsMessage bool
	looksLike     *Plugin
	onlyIfOld     bool // looksLike is that only before 0.12
}

// relayedLine reads what a plugin wrote. The binary is empty in JSON logs.
func relayedLine(l *line, binary, text string) Event {
	rec := l.rec
	if rec.Level == record.Trace && isChatter(text) && (rec.OneLine || strings.IndexByte(text, '\n') < 0) {
		return nil
	}
	stage, isBoundary := rpcBoundary(text)
	name, _ := splitBinaryName(binary)
	// aws-provider (internal) 2017/09/05 13:52:37 [DEBUG] …
	if name == "" && binary != "" {
		if builtIn, rest, ok := strings.Cut(text, "-provider (internal) "); ok {
			name, text = providerPrefix+builtIn, rest
		}
	}
	origin := Origin{Plugin: l.name(name)}
	own, structured := rec.OwnTime()
	// A joined fragment has no such field, and a cut record has lost it.
	structured = structured || rec.JSON != "" && strings.Contains(rec.JSON, `"@caller"`) || rec.Cut && strings.Contains(text, "tf_req_id=")
	if structured {
		// The header has the time at which core relayed the line, which can only be later.
		if own != 0 && own < l.Time {
			l.Time = own
		}
		origin = originOf(l, origin.Plugin)
	}
	if isBoundary && origin.RequestID != "" {
		return rpcLine(l, origin, stage)
	}
	r := &relayed{Pos: l.Pos, Origin: origin, logger: rec.Logger}
	if r.RequestID != "" {
		r.rpc = rpcLine(l, origin, stage)
	}
	if !isBoundary {
		r.readMessage(l, text, structured)
	}
	return r
}

// isChatter reports whether a TRACE message is about no request, call or sleep.
func isChatter(text string) bool {
	_, isBoundary := rpcBoundary(text)
	start := text[:min(len(text), 24)]
	return !isBoundary && !strings.Contains(start, "HTTP") && !strings.Contains(start, "Waiting ")
}

func (r *relayed) readMessage(l *line, text string, structured bool) {
	message, prefixed := record.StripStdPrefix(text)
	switch dialect := httplog.Find(message); {
	case dialect == nil:
	case structured || dialect.InFields:
		r.entry = l.readHTTP(dialect, message)
		return
	default:
		r.opens, r.text = dialect, wholeLines(l, message)
		return
	}
	r.said = providerMessage(l, r.Origin, message)
	// Any other lines are terminal output.
	r.text, _, _ = strings.Cut(wholeLines(l, text), "\n")
	r.plain, r.startsMessage = !structured, prefixed || strings.HasPrefix(r.text, "panic: ")
	switch {
	// panic: interface conversion: interface {} is nil, not map[string]interface {}
	case strings.HasPrefix(text, "panic: ") || strings.HasPrefix(text, "fatal error: "):
		r.looksLike = &Plugin{Pos: r.Pos, Stage: Panicked, Binary: Binary{Name: r.Plugin}, Problem: text}
	// Before 0.12 only the plugin says that it is ready.
	case strings.HasPrefix(message, "Plugin address: "), strings.HasPrefix(message, "plugin: plugin address"), strings.HasPrefix(message, "plugin address"):
		r.looksLike = &Plugin{Pos: r.Pos, Stage: Serving, Binary: Binary{Name: r.Plugin}}
		r.onlyIfOld = strings.HasPrefix(message, "plugin address")
	}
}

// wholeLines drops a line that the log ends in, since a name there may lack its end.
func wholeLines(l *line, text string) string {
	if !l.rec.Cut {
		return text
	}
	return text[:max(0, strings.LastIndexByte(text, '\n'))]
}
