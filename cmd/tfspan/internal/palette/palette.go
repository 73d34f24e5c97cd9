// Package palette holds the colours that every HTML page starts from.
package palette

import _ "embed"

// CSS defines the colours as custom properties, for light and dark screens.
//
//go:embed palette.css
var CSS string
