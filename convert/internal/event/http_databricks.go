package event

import "strings"

// databricks is the logging of the Databricks SDK: one message when the call is
// over, with no duration.
//
//	POST /api/2.0/clusters/create
//	> {"cluster_name": "etl"}
//	< HTTP/2.0 200 OK
//	< {"cluster_id": "0602-151155-abcd1234"}
var databricks = dialect{
	opens: func(text string) bool {
		method, _ := cutRequestLine(firstLine(text))
		return method != "" && (strings.Contains(text, "\n< HTTP/") || strings.Contains(text, "\n< Error"))
	},
	read: func(d *Decoder, m message) {
		request, response, _ := strings.Cut(m.text, "\n< ")
		line, body, _ := strings.Cut(request, "\n")
		method, url := cutRequestLine(line)
		// Headers are logged only on request, as "> * Host: …".
		_, host, _ := strings.Cut(body, "> * Host: ")
		w := parseWire(response)
		r := d.wireResponse(m, w)
		if w.status == 0 {
			r.ErrorType = NoResponse
		}
		r.Pairing, r.Request = Pairing{Key: hash("databricks")}, d.newRequest(m.Origin, method, firstLine(host), url, body)
		r.NotBefore = d.previousOwn
		d.emit(r)
	},
}
