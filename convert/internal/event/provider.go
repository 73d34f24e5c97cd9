package event

import (
	"strings"

	"github.com/tfspan/tfspan/convert/internal/token"
)

// providerMessage reads what providers commonly say of their own waiting.
func providerMessage(at Pos, origin Origin, message string) Event {
	// Locking "azurerm_virtual_network.app"
	// Locked "azurerm_virtual_network.app"
	if verb, rest, _ := strings.Cut(message[:min(len(message), 512)], ` "`); verb == "Locking" || verb == "Locked" {
		name, _, _ := strings.Cut(rest, `"`)
		return &Lock{at, origin.Plugin, token.Hash(name), verb == "Locked"}
	}
	return nil
}
