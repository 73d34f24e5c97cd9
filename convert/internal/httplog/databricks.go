package httplog

import (
	"strings"

	"github.com/tfspan/tfspan/convert/internal/token"
)

// databricks is the logging of the Databricks SDK: one message when the call is
// over, with no duration.
//
//	POST /api/2.0/clusters/create
//	> {"cluster_name": "etl"}
//	< HTTP/2.0 200 OK
//	< {"cluster_id": "0602-151155-abcd1234"}
var databricks = Dialect{opens: opensDatabricks, Read: readDatabricks}

func opensDatabricks(text string) bool {
	method, _ := cutRequestLine(firstLine(text))
	return method != "" && (strings.Contains(text, "\n< HTTP/") || strings.Contains(text, "\n< Error"))
}

func readDatabricks(m Message) Entry {
	request, response, _ := strings.Cut(m.Text, "\n< ")
	line, body, _ := strings.Cut(request, "\n")
	method, url := cutRequestLine(line)
	// Headers are logged only on request, as "> * Host: …".
	_, host, _ := strings.Cut(body, "> * Host: ")
	w := parseWire(response)
	r := w.response(Pairing{Key: token.Hash("databricks")})
	if w.status == 0 {
		r.ErrorType = NoResponse
	}
	r.Request, r.IsWholeCall = NewRequest(method, firstLine(host), url, body), true
	return r
}
