package event

import (
	"cmp"
	"strings"

	"github.com/tfspan/tfspan/convert/internal/token"
)

// providerMessage reads what providers commonly say of their own waiting.
func providerMessage(l *line, origin Origin, message string) Event {
	message, _, _ = strings.Cut(message[:min(len(message), maxMessageBytes)], "\n")
	// Locking "azurerm_virtual_network.app"
	// Locked "azurerm_virtual_network.app"
	if verb, rest, _ := strings.Cut(message, ` "`); verb == "Locking" || verb == "Locked" {
		name, _, _ := strings.Cut(rest, `"`)
		return &Lock{l.Pos, origin.Plugin, token.Hash(name), verb == "Locked"}
	}
	return cmp.Or(announcedRetry(l, origin, message), announcedPause(l.Pos, origin, message))
}

// maxMessageBytes leaves room for a long URL.
const maxMessageBytes = 4096
