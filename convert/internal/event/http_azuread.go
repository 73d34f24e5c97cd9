package event

import "strings"

// azureAD is the logging of the azuread provider, 2.0 and later.
//
//	============================ Begin AzureAD Request ============================
//	Request ID: 72be45bd-04b6-166c-82df-7522536dae1f
//
//	============================ Begin AzureAD Response ===========================
//	GET https://graph.microsoft.com/beta/groups/f3ff7a0b-…
//	Request ID: 72be45bd-04b6-166c-82df-7522536dae1f
var azureAD = dialect{
	opens: func(text string) bool {
		return strings.HasPrefix(text, "==") && strings.Contains(firstLine(text), " Begin AzureAD Re")
	},
	read: func(d *Decoder, m message) {
		_, id, _ := strings.Cut(m.text, "Request ID: ")
		id = strings.TrimSpace(firstLine(id))
		pairing := Pairing{Key: hash("azuread", id), Unique: id != ""}
		if w := parseWire(m.text); strings.Contains(firstLine(m.text), "Request") {
			r := d.wireRequest(m, w)
			r.Pairing = pairing
			d.emit(r)
		} else {
			method, url := cutRequestLine(m.text)
			r := d.wireResponse(m, w)
			r.Pairing, r.Request = pairing, d.newRequest(m.Origin, method, "", url, "")
			d.emit(r)
		}
	},
}
