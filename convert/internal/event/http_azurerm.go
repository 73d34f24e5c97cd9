package event

import "strings"

// azureRM is the logging of the azurerm and azurestack providers, and of azuread 1.x.
//
//	AzureRM Request:
//	AzureRM Response for https://management.azure.com/subscriptions/…?api-version=2020-06-01:
//	AzureRM Response Error: dial tcp: i/o timeout for https://management.azure.com/subscriptions/…
var azureRM = dialect{
	opens: func(text string) bool {
		name, rest, _ := strings.Cut(firstLine(text), " ")
		return strings.HasPrefix(name, "Azure") &&
			(strings.HasPrefix(rest, "Request:") || strings.HasPrefix(rest, "Response for ") || strings.HasPrefix(rest, "Response Error: "))
	},
	read: func(d *Decoder, m message) {
		_, text, _ := strings.Cut(m.text, " ")
		if dump, ok := strings.CutPrefix(text, "Request"); ok {
			w := parseWire(strings.TrimPrefix(dump, ":"))
			r := d.wireRequest(m, w)
			r.Pairing = urlKey("azure", w.target)
			d.emit(r)
			return
		}
		line, _, _ := strings.Cut(text, "\n")
		_, url, _ := strings.Cut(line[max(0, strings.LastIndex(line, " for http")):], " for ")
		url, dump, _ := strings.Cut(url, " ")
		url = strings.TrimSuffix(url, ":")
		r := d.wireResponse(m, parseWire(dump+text[len(line):]))
		if strings.HasPrefix(text, "Response Error") {
			r.ErrorType = NoResponse
		}
		r.Pairing, r.Request = urlKey("azure", url), d.newRequest(m.Origin, "", "", url, "")
		d.emit(r)
	},
}
