package event

import (
	"strings"

	"github.com/tfspan/tfspan/convert/internal/httplog"
	"github.com/tfspan/tfspan/convert/internal/shape"
	"github.com/tfspan/tfspan/spans"
)

// The lines that show Terraform's own work.
var workPatterns = []corePattern{
	// backend/local: requesting state lock for workspace "default"
	{"backend/local: requesting state lock", work(Work{Step: spans.WaitLock, Name: "lock state"})},
	{"backend/local: reading remote state", work(Work{Step: spans.StepReadState, Name: "read state"})},
	{"backend/local: populating ", work(Work{})},
	{"backend/local: retrieving local state snapshot", work(Work{})},
	{"statemgr.Filesystem: writing snapshot at ", work(Work{Step: spans.StepSaveState, Name: "save state", Brief: true, Routine: true})},
	// states/remote: state read serial is: 7; serial is: 7
	{"states/remote: state read serial is", work(saveState)},
	{"Module installer: ", moduleInstallerLine},
	{"providercache.Dir.InstallPackage: installing ", installPackageLine},
	{"providercache.fillMetaCache: scanning", providerCacheLine},
	// GET https://registry.terraform.io/v1/providers/hashicorp/aws/versions
	{"GET http", retryingClientLine("GET")},
	{"POST http", retryingClientLine("POST")},
	{"PUT http", retryingClientLine("PUT")},
	{"PATCH http", retryingClientLine("PATCH")},
	{"DELETE http", retryingClientLine("DELETE")},
	{"LOCK http", retryingClientLine("LOCK")},
	{"UNLOCK http", retryingClientLine("UNLOCK")},
	{httpClientPrefix, httpClientLine},
	{httpStatusPrefix, httpStatusLine},
	// The S3 backend, before it had a logger of its own.
	{awsDumpPrefix, func(l *line, _ string) Event { return backendCall(l) }},
}

const (
	httpClientPrefix = "HTTP client "
	httpStatusPrefix = "HTTP remote state request for " // OpenTofu's
	awsDumpPrefix    = "[aws-sdk-go"
)

var saveState = Work{Step: spans.StepSaveState, Name: "save state", Brief: true}

func work(w Work) pattern {
	return func(l *line, _ string) Event { return w.at(l.Pos) }
}

func (w Work) at(pos Pos) *Work {
	w.Pos = pos
	return &w
}

// isCoreHTTP reports whether a line of core's belongs to a call, and so does
// not show that the work which made the call is over.
func isCoreHTTP(text string) bool {
	return strings.HasPrefix(text, "HTTP ") || strings.HasPrefix(text, awsDumpPrefix) || strings.HasPrefix(text, "states/remote: ") || isRetryLine(text)
}

// GET https://example.com/state request failed: Get "https://example.com/state": EOF
// GET https://example.com/state: retrying in 1s (2 left)
func isRetryLine(text string) bool {
	return strings.Contains(text[:min(len(text), 12)], " http") && (strings.Contains(text, ": retrying in ") || strings.Contains(text, " request failed: "))
}

// backend-s3: Locking remote state
// backend-s3: Attempting to lock remote state (S3 Native and DynamoDB)...
func backendLine(l *line) Event {
	switch text := l.rec.Text; {
	case strings.HasPrefix(text, "Attempting to lock"), strings.HasPrefix(text, "Locking remote state"):
		return &Work{Pos: l.Pos, Step: spans.WaitLock, Name: "lock state", Brief: true}
	case strings.HasPrefix(text, "Downloading remote state"):
		return &Work{Pos: l.Pos, Step: spans.StepReadState, Name: "read state", Brief: true}
	case strings.HasPrefix(text, "Uploading remote state"):
		return saveState.at(l.Pos)
	}
	return backendCall(l)
}

// A backendEntry is a backend's message about an HTTP call.
type backendEntry struct {
	Pos
	entry httplog.Entry
}

func backendCall(l *line) Event {
	if dialect := httplog.Find(l.rec.Text); dialect != nil {
		return &backendEntry{l.Pos, l.readHTTP(dialect, l.rec.Text)}
	}
	return nil
}

// begin network.subnets
// network.subnets installed at .terraform/modules/network.subnets
func moduleInstallerLine(l *line, text string) Event {
	if key, ok := strings.CutPrefix(text, "begin "); ok {
		return &Work{Pos: l.Pos, Step: spans.StepInstallModule, Name: strings.TrimSpace("install module " + l.name(key))}
	}
	if strings.Contains(text, "installed ") {
		return &Work{Pos: l.Pos}
	}
	return nil
}

// registry.terraform.io/hashicorp/aws v6.46.0 from https://…
func installPackageLine(l *line, text string) Event {
	source, _, _ := strings.Cut(text, " ")
	if source := source[strings.IndexByte(source, '/')+1:]; isSourceAddress(source) {
		return installProvider(l.Pos, source)
	}
	return nil
}

func installProvider(at Pos, source string) *Work {
	return &Work{Pos: at, Step: spans.StepInstallProvider, Name: "install provider " + source}
}

// A cacheScan is a reading of the provider cache, which follows each installation.
type cacheScan struct{ Pos }

func providerCacheLine(l *line, _ string) Event { return &cacheScan{l.Pos} }

// A coreRequest is a line about a request of Terraform's own, whose response is
// seldom logged.
type coreRequest struct {
	Pos
	method, url string
	// mayRepeat is set for the TRACE line that every request has, including one
	// that the retrying client has just announced.
	mayRepeat bool
}

func retryingClientLine(method string) pattern {
	return func(l *line, rest string) Event {
		if _, after, _ := strings.Cut(rest, " "); strings.HasPrefix(after, "request failed: ") {
			return &Milestone{Pos: l.Pos, Kind: Unsettled}
		}
		if strings.Contains(rest, " ") {
			return announcedRetry(l, Origin{Core: true}, method+" http"+rest)
		}
		return &coreRequest{Pos: l.Pos, method: method, url: "http" + rest}
	}
}

// A coreStatus is the answer to Terraform's last request.
type coreStatus struct {
	Pos
	status int
}

// "lock" returned status code: 423
func httpStatusLine(l *line, text string) Event {
	if _, status, ok := strings.Cut(text, " returned status code: "); ok {
		return &coreStatus{l.Pos, shape.Number(status)}
	}
	return nil
}

// HTTP client GET request to https://registry.terraform.io/.well-known/terraform.json
func httpClientLine(l *line, text string) Event {
	if method, url, ok := strings.Cut(text, " request to "); ok {
		return &coreRequest{Pos: l.Pos, method: method, url: url, mayRepeat: true}
	}
	return nil
}
