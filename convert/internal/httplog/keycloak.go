package httplog

import (
	"strings"

	"github.com/tfspan/tfspan/convert/internal/record"
	"github.com/tfspan/tfspan/convert/internal/shape"
	"github.com/tfspan/tfspan/convert/internal/token"
)

// keycloak is the logging of the Keycloak provider. It names no host, and calls
// follow each other within an RPC.
//
//	Sending request: method=GET path=/admin/serverinfo @caller=…/keycloak/keycloak_client.go:403
//	Received response: status="200 OK" body="{…}" @caller=…/keycloak/keycloak_client.go:455
var keycloak = Dialect{opens: opensKeycloak, Read: readKeycloak, InFields: true}

func opensKeycloak(text string) bool {
	return record.IsMessage(text, "Sending request") || record.IsMessage(text, "Received response")
}

func readKeycloak(m Message) Entry {
	field := m.Fields.Get
	// Other providers log the same words with other fields, or with no response.
	if !strings.Contains(field("@caller")+field("tf_provider_addr"), "keycloak") {
		return nil
	}
	pairing := Pairing{Key: token.Hash("keycloak")}
	if strings.HasPrefix(m.Text, "Sending") {
		r := NewRequest(field("method"), "", field("path"), field("body"))
		r.Pairing = pairing
		return r
	}
	status, _, _ := strings.Cut(field("status"), " ")
	w := wire{status: shape.Number(status), body: field("body")}
	return w.response(pairing)
}
