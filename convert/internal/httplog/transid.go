package httplog

import (
	"net/textproto"
	"strings"

	"github.com/tfspan/tfspan/convert/internal/record"
	"github.com/tfspan/tfspan/convert/internal/shape"
	"github.com/tfspan/tfspan/convert/internal/token"
)

// transactionID is the logging transport of terraform-plugin-sdk 2.20 and later.
//
//	Sending HTTP Request: tf_http_req_method=GET tf_http_req_uri=/api/nodes Host=example.com tf_http_trans_id=9a2ee6fd-…
//	Received HTTP Response: tf_http_res_status_code=200 tf_http_trans_id=9a2ee6fd-…
var transactionID = Dialect{opens: opensTransactionID, Read: readTransactionID, InFields: true}

func opensTransactionID(text string) bool {
	return record.IsMessage(text, "Sending HTTP Request") || record.IsMessage(text, "Received HTTP Response")
}

func readTransactionID(m Message) Entry {
	field := m.Fields.Get
	id := field("tf_http_trans_id")
	pairing := Pairing{Key: token.Hash("transaction", id), Unique: id != ""}
	if strings.HasPrefix(m.Text, "Sending") {
		r := NewRequest(field("tf_http_req_method"), field("Host"), field("tf_http_req_uri"), field("tf_http_req_body"))
		r.Pairing = pairing
		return r
	}
	body := field("tf_http_res_body")
	r := newResponse(pairing, shape.Number(field("tf_http_res_status_code")), "", body)
	r.Tokens = bodyTokens(body)
	r.readNames(body)
	r.readHeaders(func(name string) string { return field(textproto.CanonicalMIMEHeaderKey(name)) })
	return r
}
