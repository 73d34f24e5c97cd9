package event

import (
	"regexp"
	"strings"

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
	{"Module installer: ", (*Decoder).moduleInstallerLine},
	{"providercache.Dir.InstallPackage: installing ", (*Decoder).installPackageLine},
	{"providercache.fillMetaCache: scanning", (*Decoder).providerCacheLine},
	// GET https://registry.terraform.io/v1/providers/hashicorp/aws/versions
	{"GET http", coreRequest("GET")},
	{"POST http", coreRequest("POST")},
	{"PUT http", coreRequest("PUT")},
	{"PATCH http", coreRequest("PATCH")},
	{"DELETE http", coreRequest("DELETE")},
	{"LOCK http", coreRequest("LOCK")},
	{"UNLOCK http", coreRequest("UNLOCK")},
	{httpClientPrefix, (*Decoder).httpClientLine},
	// The S3 backend, before it had a logger of its own.
	{awsDumpPrefix, func(d *Decoder, _ string) { d.httpMessage(Origin{Core: true}, d.rec.Text, true) }},
}

const httpClientPrefix = "HTTP client "

var saveState = Work{Step: spans.StepSaveState, Name: "save state", Brief: true}

func work(w Work) func(*Decoder, string) {
	return func(d *Decoder, _ string) { d.work(w) }
}

func (d *Decoder) work(w Work) {
	w.Pos = d.pos
	d.wantTick = d.wantTick || w.Brief
	d.emit(&w)
}

// isCoreHTTP reports whether a line of core's belongs to a call, and so does
// not show that the work which made the call is over.
func isCoreHTTP(text string) bool {
	return strings.HasPrefix(text, httpClientPrefix) || strings.HasPrefix(text, awsDumpPrefix) || strings.HasPrefix(text, "states/remote: ")
}

// backend-s3: Attempting to lock remote state (S3 Native and DynamoDB)...
func (d *Decoder) backendLine() {
	switch text := d.rec.Text; {
	case strings.HasPrefix(text, "Attempting to lock"):
		d.work(Work{Step: spans.WaitLock, Name: "lock state", Brief: true})
	case strings.HasPrefix(text, "Downloading remote state"):
		d.work(Work{Step: spans.StepReadState, Name: "read state", Brief: true})
	case strings.HasPrefix(text, "Uploading remote state"):
		d.work(saveState)
	default:
		d.httpMessage(Origin{Core: true}, text, true)
	}
}

// begin network.subnets
// network.subnets installed at .terraform/modules/network.subnets
func (d *Decoder) moduleInstallerLine(text string) {
	if key, ok := strings.CutPrefix(text, "begin "); ok {
		d.work(Work{Step: spans.StepInstallModule, Name: strings.TrimSpace("install module " + d.name(key))})
	} else if strings.Contains(text, "installed ") {
		d.work(Work{})
	}
}

// registry.terraform.io/hashicorp/aws v6.46.0 from https://…
func (d *Decoder) installPackageLine(text string) {
	source, _, _ := strings.Cut(text, " ")
	d.installProvider(source[strings.IndexByte(source, '/')+1:])
}

func (d *Decoder) installProvider(source string) {
	if isSourceAddress(source) {
		d.installing = true
		d.work(Work{Step: spans.StepInstallProvider, Name: "install provider " + source})
	}
}

// providerCacheLine ends an installation, after which the cache is read again.
func (d *Decoder) providerCacheLine(string) {
	if d.installing {
		d.installing = false
		d.work(Work{})
	}
}

// https://registry.terraform.io/v1/providers/hashicorp/aws/6.46.0/download/linux/amd64
var providerRegistryURL = regexp.MustCompile(`/v1/providers/([\w-]+/[\w-]+)/`)

func coreRequest(method string) func(*Decoder, string) {
	return func(d *Decoder, rest string) {
		// A line that goes on after the URL tells of a retry, and the attempt follows.
		if !strings.Contains(rest, " ") {
			d.coreRequest(method, "http"+rest)
		}
	}
}

// httpClientLine reads the TRACE line that every request has. Those that went
// through the retrying client have just been seen.
//
//	HTTP client GET request to https://registry.terraform.io/.well-known/terraform.json
func (d *Decoder) httpClientLine(text string) {
	method, url, ok := strings.Cut(text, " request to ")
	if ok && url != d.lastURL {
		d.coreRequest(method, url)
	}
	d.lastURL = ""
}

func (d *Decoder) coreRequest(method, url string) {
	if d.wantTick { // the last request is over
		d.emit(&Milestone{Pos: d.pos, Kind: Tick})
	}
	if m := providerRegistryURL.FindStringSubmatch(url); m != nil {
		d.installProvider(m[1])
	}
	request := d.newRequest(Origin{Core: true}, method, "", url, "")
	request.Unanswered = true
	d.lastURL, d.wantTick = url, true
	d.emit(request)
}
