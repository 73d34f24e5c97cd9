package httplog

import (
	"strings"
)

// azureRM is the logging of the azurerm and azurestack providers, and of azuread 1.x.
//
//	AzureRM Request:
//	AzureRM Response for https://management.azure.com/subscriptions/…?api-version=2020-06-01:
//	AzureRM Response Error: dial tcp: i/o timeout for https://management.azure.com/subscriptions/…
var azureRM = Dialect{opens: opensAzureRM, Read: readAzureRM}

func opensAzureRM(text string) bool {
	name, rest, _ := strings.Cut(firstLine(text), " ")
	return strings.HasPrefix(name, "Azure") &&
		(strings.HasPrefix(rest, "Request:") || strings.HasPrefix(rest, "Response for ") || strings.HasPrefix(rest, "Response Error: "))
}

func readAzureRM(m Message) Entry {
	_, text, _ := strings.Cut(m.Text, " ")
	if dump, ok := strings.CutPrefix(text, "Request"); ok {
		w := parseWire(strings.TrimPrefix(dump, ":"))
		return w.request(urlKey("azure", w.target))
	}
	line, _, _ := strings.Cut(text, "\n")
	_, url, _ := strings.Cut(line[max(0, strings.LastIndex(line, " for http")):], " for ")
	url, dump, _ := strings.Cut(url, " ")
	url = strings.TrimSuffix(url, ":")
	w := parseWire(dump + text[len(line):])
	r := w.response(urlKey("azure", url))
	if strings.HasPrefix(text, "Response Error") {
		r.ErrorType = NoResponse
	}
	r.Request = NewRequest("", "", url, "")
	return r
}
