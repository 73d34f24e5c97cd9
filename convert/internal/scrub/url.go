package scrub

import (
	"regexp"
	"slices"
	"strings"

	"github.com/tfspan/tfspan/convert/internal/httplog"
	"github.com/tfspan/tfspan/convert/internal/secret"
	"github.com/tfspan/tfspan/convert/internal/shape"
	"github.com/tfspan/tfspan/convert/internal/token"
	"github.com/tfspan/tfspan/convert/internal/vocab"
)

// objects replaces what the user chose in the URLs and ids of a cloud's objects.
// It is the [httplog.Pseudonyms] of a scrubbed log.
type objects struct {
	*addresses
	secrets   *secret.Scrubber
	ids, keys cache
	// apiWords remembers whether a segment was taken for a word of the API, so
	// that it reads the same before and after a resource type has shown it to be one.
	apiWords map[string]bool
}

// URL rewrites a request's URL, and leaves out its query.
func (o *objects) URL(r *httplog.Request) string {
	path := ""
	switch {
	case !strings.HasPrefix(r.Path, "/"):
	case strings.HasPrefix(r.Operation, "S3."): // a bucket and a key
		path = o.segments(r.Path)
	case r.Host == "releases.hashicorp.com":
		path = o.secrets.Path(r.Path)
	case providerPath.MatchString(r.Path):
		m := providerPath.FindStringSubmatch(r.Path)
		_, source, _ := strings.Cut(o.source(r.Host+"/"+m[1]), "/")
		path = "/v1/providers/" + source + "/" + m[2]
	default:
		path = o.path(r.Path)
	}
	if r.Host == "" {
		return path
	}
	return r.Scheme + "://" + o.host(r.Host) + path
}

// /v1/providers/hashicorp/aws/6.46.0/download/linux/amd64
var providerPath = regexp.MustCompile(`^/v1/providers/([\w-]+/[\w-]+)/(versions|` + versionPattern + `/download/` + systems + `/` + processors + `)$`)

// ID rewrites a name, an id, an ARN, a path or a URL.
func (o *objects) ID(id string) string {
	if len(id) > maxNameBytes {
		return o.word(id)
	}
	return o.ids.get(id, func(id string) string {
		if strings.HasPrefix(id, "https://") || strings.HasPrefix(id, "http://") {
			return o.URL(httplog.NewRequest("", "", id, ""))
		}
		if m := arn.FindStringSubmatch(id); m != nil && (m[1] == "" || shape.Region.MatchString(m[1])) {
			return m[0] + o.text(token.Unescape(id[len(m[0]):]))
		}
		relative := strings.TrimPrefix(id, "/")
		if first, _, nested := strings.Cut(relative, "/"); nested && (strings.HasSuffix(first, "s") && vocab.Has(first) || apiVersion.MatchString(first)) {
			path, _, _ := strings.Cut(relative, "?")
			return id[:len(id)-len(relative)] + o.path("/" + path)[1:]
		}
		return o.text(token.Unescape(id))
	})
}

// arn:aws:sns:us-east-1:
var arn = regexp.MustCompile(`^arn:aws(?:-cn|-us-gov)?:[a-z0-9-]{2,32}:([a-z0-9-]*):`)

// path keeps the words of an API. Those are the segments that stand where no
// name is due, and are known to be fixed words.
func (o *objects) path(path string) string {
	segments, kept := strings.Split(path, "/"), o.secrets.Path(path)
	template := strings.Split(httplog.Template(kept), "/")
	registry := strings.HasPrefix(path, "/v1/modules/") || strings.HasPrefix(path, "/v1/providers/")
	for i, segment := range segments {
		var literal, method string
		if i < len(template) {
			literal, method, _ = strings.Cut(template[i], ":")
		}
		if method != "" && vocab.HasAll(method) && strings.HasSuffix(segment, ":"+method) {
			segment, method = strings.TrimSuffix(segment, ":"+method), ":"+method
		} else {
			method = ""
		}
		// An HTTP backend has the state's name next: /terraform/state/network/lock
		isName := registry && i > 2 && i < len(segments)-1 || i > 0 && segments[i-1] == "state" && segment != "lock"
		if isName || !strings.EqualFold(literal, segment) || !o.isAPIWord(segment) {
			segment = o.segment(segment)
		}
		segments[i] = segment + method
	}
	return strings.Join(segments, "/")
}

func (o *objects) segments(path string) string {
	segments := strings.Split(path, "/")
	for i, segment := range segments {
		segments[i] = o.segment(segment)
	}
	return strings.Join(segments, "/")
}

func (o *objects) segment(segment string) string {
	name, isLock := strings.CutSuffix(segment, secret.LockSuffix)
	name = strings.ReplaceAll(o.text(token.Unescape(name)), "/", "%2F")
	if isLock {
		name += secret.LockSuffix
	}
	return name
}

// v1, v1beta1, 2.0, api2, 2013-04-01, 20160918
var apiVersion = regexp.MustCompile(`^(v\d+(\.\d+)?((alpha|beta|p)\d*)*|\d\.\d|api\d|20\d\d-?[01]\d-?[0-3]\d)$`)

func (o *objects) isAPIWord(segment string) bool {
	if known, ok := o.apiWords[segment]; ok {
		return known
	}
	namespace, isAzure := strings.CutPrefix(segment, "Microsoft.")
	known := len(segment) == 1 || apiVersion.MatchString(segment) || isAzure && shape.IsWord(namespace) ||
		!slices.ContainsFunc(slices.Collect(vocab.Words(strings.TrimPrefix(segment, "$"))), func(word string) bool { return !o.isFixed(strings.ToLower(word)) })
	if len(o.apiWords) < maxCached {
		o.apiWords[strings.Clone(segment)] = known
	}
	return known
}

func (o *objects) isFixed(word string) bool {
	if vocab.Has(word) || o.typeWords[word] || o.typeWords[strings.TrimSuffix(word, "s")] {
		return true
	}
	// Azure's SDKs write some in one case: "asyncoperations".
	for i := 4; i <= len(word)-4 && strings.HasSuffix(word, "s"); i++ {
		if vocab.Has(word[:i]) && vocab.Has(word[i:]) {
			return true
		}
	}
	return false
}

// publicHost matches the end of a host's name that is its vendor's own. A bucket's
// or an account's name may come before it.
var publicHost = regexp.MustCompile(`(?:^|\.)(` + strings.Join([]string{
	`(?:[a-z0-9-]+\.[a-z]{2}(?:-[a-z]+){1,2}-\d|s3|iam|sts|route53|cloudfront|[a-z]{2}(?:-[a-z]+){1,2}-\d)\.amazonaws\.com`, `amazonaws\.com`,
	`[a-z0-9-]+\.googleapis\.com`,
	`management\.azure\.com`, `(?:graph|login)\.(?:microsoft|microsoftonline)\.com`, `(?:blob|file|queue|table|dfs)\.core\.windows\.net`, `vault\.azure\.net`,
	`[a-z]+\.[a-z]{2}-[a-z]+-\d(?:\.oci)?\.oraclecloud\.com`,
	`(?:registry|app)\.terraform\.io`, `(?:registry|get)\.opentofu\.org`, `(?:releases|checkpoint-api)\.hashicorp\.com`,
	`(?:api\.)?(?:github|gitlab|cloudflare|datadoghq|pagerduty|heroku|digitalocean)\.com`, `(?:cloud\.databricks|okta)\.com`,
}, "|") + `)$`)

var localHosts = []string{"localhost", "127.0.0.1", "[::1]", "169.254.169.254", "metadata.google.internal"}

func (o *objects) host(host string) string {
	port := ""
	if colon := strings.LastIndexByte(host, ':'); colon >= 0 && len(host)-colon <= len(":65535") && shape.IsNumber(host[colon+1:]) {
		host, port = host[:colon], host[colon:]
	}
	if strings.HasPrefix(host, "[") && !slices.Contains(localHosts, host) {
		return o.word(host) + port
	}
	own, public := host, ""
	if slices.Contains(localHosts, host) {
		own, public = "", host
	} else if m := publicHost.FindStringSubmatch(host); m != nil {
		own, public = strings.TrimSuffix(host, m[1]), m[1]
	}
	// The service's label is trusted only if it is a fixed word, or nothing comes before it.
	if label, rest, _ := strings.Cut(public, "."); own != "" && strings.Count(rest, ".") >= 2 && !vocab.HasAll(label) {
		own, public = own+label+".", rest
	}
	return o.text(own) + public + port
}
