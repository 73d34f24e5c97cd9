package httplog

import (
	"strings"

	"github.com/tfspan/tfspan/convert/internal/shape"
	"github.com/tfspan/tfspan/convert/internal/token"
)

const retryTransportPrefix = "Retry Transport: request attempt "

// apiDetails is the SDK's older logging transport, which Google, GitHub, Datadog
// and many more use. Only Vault's copy of it ties a response to its request.
//
//	Retry Transport: request attempt 1
//	Google API Request Details:
//	Google API Response Details:
//	[056b4dea-33c1-4219-902f-7f4d6658047c] Vault API Request Details:
var apiDetails = Dialect{opens: opensAPIDetails, Read: readAPIDetails}

func opensAPIDetails(text string) bool {
	line := firstLine(text)
	return strings.Contains(line, " API Request Details:") || strings.Contains(line, " API Response Details:") ||
		strings.HasPrefix(line, retryTransportPrefix)
}

func readAPIDetails(m Message) Entry {
	line, pairing := firstLine(m.Text), Pairing{Key: token.Hash("details")}
	if retries, ok := strings.CutPrefix(line, retryTransportPrefix); ok {
		if n := shape.Number(strings.TrimSpace(retries)); n > 0 {
			return &Retry{Pairing: pairing, Attempt: n + 1}
		}
		return nil
	}
	if id, _, _ := strings.Cut(strings.TrimPrefix(line, "["), "] "); shape.IsUUID(id) {
		pairing = Pairing{Key: token.Hash("details", id), Unique: true}
	}
	w := parseWire(m.Text)
	if strings.Contains(line, " API Request") {
		return w.request(pairing)
	}
	return w.response(pairing)
}
