package event

import "strings"

// transactionID is the logging transport of terraform-plugin-sdk 2.20 and later.
//
//	Sending HTTP Request: tf_http_req_method=GET tf_http_req_uri=/api/nodes Host=example.com tf_http_trans_id=9a2ee6fd-…
//	Received HTTP Response: tf_http_res_status_code=200 tf_http_trans_id=9a2ee6fd-…
var transactionID = dialect{
	inFields: true,
	opens: func(text string) bool {
		return isMessage(text, "Sending HTTP Request") || isMessage(text, "Received HTTP Response")
	},
	read: func(d *Decoder, m message) {
		id := d.field("tf_http_trans_id")
		pairing := Pairing{Key: hash("transaction", id), Unique: id != ""}
		if strings.HasPrefix(m.text, "Sending") {
			r := d.newRequest(m.Origin, d.field("tf_http_req_method"), d.field("Host"), d.field("tf_http_req_uri"), d.field("tf_http_req_body"))
			r.Pairing = pairing
			d.emit(r)
			return
		}
		body := d.field("tf_http_res_body")
		r := d.newResponse(m, number(d.field("tf_http_res_status_code")), body)
		r.Pairing, r.Tokens = pairing, d.responseTokens(body)
		d.emit(r)
	},
}
