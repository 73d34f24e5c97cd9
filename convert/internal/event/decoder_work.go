package event

import (
	"regexp"
	"strings"

	"github.com/tfspan/tfspan/convert/internal/httplog"
	"github.com/tfspan/tfspan/spans"
)

// A workReader follows Terraform's own work, much of which logs no end.
type workReader struct {
	awaitsTick bool   // work with no end line is open
	installing bool   // a provider is being installed
	lastURL    string // of core's last request, until the other line about it has come
	url        string // of core's last request
	pairing    httplog.Pairing
}

// appendTick ends any open work that has no end line.
func (w *workReader) appendTick(events []Event, at Pos) []Event {
	if !w.awaitsTick {
		return events
	}
	w.awaitsTick = false
	return append(events, &Milestone{Pos: at, Kind: Tick})
}

func (w *workReader) add(events []Event, e *Work) []Event {
	w.awaitsTick = w.awaitsTick || e.Brief
	w.installing = w.installing || e.Step == spans.StepInstallProvider
	return append(events, e)
}

func (w *workReader) addScan(events []Event, e *cacheScan) []Event {
	if !w.installing {
		return events
	}
	w.installing = false
	return append(events, &Work{Pos: e.Pos})
}

// https://registry.terraform.io/v1/providers/hashicorp/aws/6.46.0/download/linux/amd64
var providerRegistryURL = regexp.MustCompile(`/v1/providers/([\w-]+/[\w-]+)/`)

func (w *workReader) addRequest(events []Event, e *coreRequest, request *Request) []Event {
	repeats := e.mayRepeat && e.url == w.lastURL
	w.lastURL = ""
	if repeats {
		return events
	}
	if !e.mayRepeat {
		w.lastURL = e.url
	}
	events = w.appendTick(events, e.Pos) // the last request is over
	if m := providerRegistryURL.FindStringSubmatch(e.url); m != nil && isSourceAddress(m[1]) {
		events = w.add(events, installProvider(e.Pos, m[1]))
	}
	w.awaitsTick, w.url, w.pairing = true, strings.Clone(e.url), httplog.Pairing{Key: uint64(e.Line), Unique: true}
	request.Pos, request.Origin, request.Unanswered, request.Pairing = e.Pos, Origin{Core: true}, true, w.pairing
	return append(events, request)
}

func (w *workReader) addStatus(events []Event, e *coreStatus) []Event {
	if !w.pairing.Unique || e.status == 0 {
		return events
	}
	response := &Response{Pos: e.Pos, Origin: Origin{Core: true}, Received: httplog.WithStatus(e.status), Request: unknownRequest}
	response.Pairing, w.pairing = w.pairing, httplog.Pairing{}
	return append(events, response)
}

func (w *workReader) addPause(events []Event, e *Pause) []Event {
	if e.Core {
		w.lastURL = w.url // at TRACE the next attempt has a line of its own
	}
	return append(events, e)
}
