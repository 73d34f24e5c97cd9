package httplog

import (
	"strings"

	"github.com/tfspan/tfspan/convert/internal/token"
)

// azureAD is the logging of the azuread provider, 2.0 and later.
//
//	============================ Begin AzureAD Request ============================
//	Request ID: 72be45bd-04b6-166c-82df-7522536dae1f
//
//	============================ Begin AzureAD Response ===========================
//	GET https://graph.microsoft.com/beta/groups/f3ff7a0b-…
//	Request ID: 72be45bd-04b6-166c-82df-7522536dae1f
var azureAD = Dialect{opens: opensAzureAD, Read: readAzureAD}

func opensAzureAD(text string) bool {
	return strings.HasPrefix(text, "==") && strings.Contains(firstLine(text), " Begin AzureAD Re")
}

func readAzureAD(m Message) Entry {
	_, id, _ := strings.Cut(m.Text, "Request ID: ")
	id = strings.TrimSpace(firstLine(id))
	pairing := Pairing{Key: token.Hash("azuread", id), Unique: id != ""}
	w := parseWire(m.Text)
	if strings.Contains(firstLine(m.Text), "Request") {
		return w.request(pairing)
	}
	method, url := cutRequestLine(m.Text)
	r := w.response(pairing)
	r.Request = NewRequest(method, "", url, "")
	return r
}
