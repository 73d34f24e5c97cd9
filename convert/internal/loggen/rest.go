package loggen

import (
	"fmt"
	"net/url"
	"strings"
	"time"
)

// restCalls makes each call in turn, as a provider does that dumps them with no
// id of any kind. Beside its own object a resource reads that of its parent.
func (g *generator) restCalls(r *resource, operations []string, done func()) {
	if len(operations) == 0 || r == nil {
		g.after(g.between(100*time.Microsecond, time.Millisecond), done)
		return
	}
	method, object, body := "GET", r, ""
	switch operation := operations[0]; {
	case strings.Contains(operation, "Put"):
		method, body = "PUT", g.Request(r.id, r.parentID)
	case strings.Contains(operation, "List") && r.parent != nil:
		object = r.parent.instances[0]
	}
	// The host is the only sign of who made the call, and nothing matches by it.
	host := fmt.Sprintf("host%d.example.com", r.number)
	path := fmt.Sprintf("/v1/projects/lab/%ss/%s", strings.TrimPrefix(object.resourceType, "aws_"), url.PathEscape(object.id))
	g.truth[host] = r.address
	g.dump("Request", fmt.Sprintf("%s %s HTTP/1.1\nHost: %s\nAuthorization: Bearer CANARY-token\n\n%s", method, path, host, body))
	g.after(g.between(20*time.Millisecond, 120*time.Millisecond), func() {
		status, pause := "200 OK", g.between(100*time.Microsecond, time.Millisecond)
		answer := fmt.Sprintf(`{"name": %q, "value": "CANARY-value"}`, strings.TrimPrefix(path, "/v1/"))
		if g.random.IntN(20) == 0 {
			status, answer, pause = "429 Too Many Requests", "{}", g.between(200*time.Millisecond, time.Second)
		} else {
			operations = operations[1:]
		}
		g.dump("Response", "HTTP/1.1 "+status+"\nContent-Type: application/json\n\n"+answer)
		g.after(pause, func() { g.restCalls(r, operations, done) })
	})
}

// dump writes plain text, of which core makes a record for each line.
func (g *generator) dump(what, message string) {
	text := fmt.Sprintf("%s [DEBUG] Cloud API %s Details:\n---[ %s ]---------------------------------------\n%s\n%s",
		g.now.Format("2006/01/02 15:04:05"), what, strings.ToUpper(what), message, strings.Repeat("-", 53))
	g.relay(func() {
		for line := range strings.SplitSeq(text, "\n") {
			g.line("DEBUG", "provider."+binary, line)
		}
	})
}
