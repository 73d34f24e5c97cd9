package httplog

import (
	"regexp"
	"slices"
	"strings"

	"github.com/tfspan/tfspan/convert/internal/secret"
	"github.com/tfspan/tfspan/convert/internal/shape"
)

var (
	hexShape = regexp.MustCompile(`^[0-9A-Fa-f]{16,}$`)
	// v1, v1beta1, 2.0, api2, 2013-04-01
	versionShape = regexp.MustCompile(`^(v\d+(\.\d+)?((alpha|beta|p)\d*)*|\d\.\d|api\d|oauth2|\d{4}-\d\d-\d\d)$`)
	// Oracle Cloud's versions, which come first: /20160918/vcns
	dateShape = regexp.MustCompile(`^20\d\d[01]\d[0-3]\d$`)
	// Microsoft.Network, networking.k8s.io
	namespaceShape = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9.]*$`)
)

// The words of a path that the plural rule gets wrong.
var (
	singularCollections = []string{"n", "b", "bucket", "hostedzone", "change", "distribution", "storage", "role", "policy", "project", "user", "group", "metadata"}
	notCollections      = []string{"status", "dns", "access", "aws", "sys", "kms", "settings", "credentials", "address", "apis", "analytics", "permissions", "actions", "codespaces"}
	verbs               = []string{"get", "list", "create", "delete", "edit", "update", "start", "stop", "search", "self", "me", "batch", "verify"}
	// All that follows one of these is one name, slashes included.
	pathCollections = []string{"o", "contents", "refs", "ref", "data", "security-credentials"}
)

// wholePath is a count of names: all that follows is one, slashes included.
const wholePath = -1

// phrases are pairs of segments whose second is part of the API, whatever the
// rules say. Each has the number of names that follow it.
var phrases = map[[2]string]int{
	// GitHub: /repos/acme/shop/actions/secrets/public-key
	{"secrets", "public-key"}: 0,
	// Vault: /v1/sys/policies/acl/deploy
	{"policies", "acl"}: 1, {"policies", "egp"}: 1, {"policies", "rgp"}: 1, {"policies", "password"}: 1,
	// Vault: /v1/auth/token/lookup-self
	{"token", "lookup-self"}: 0, {"token", "renew-self"}: 0, {"token", "revoke-self"}: 0, {"token", "create-orphan"}: 0,
	{"token", "lookup-accessor"}: 0, {"token", "renew-accessor"}: 0, {"token", "revoke-accessor"}: 0, {"token", "revoke-orphan"}: 0,
	// Vault's key-value stores under their usual names: /v1/kv/shop/database
	{"v1", "kv"}: wholePath, {"kv", "data"}: wholePath, {"kv", "metadata"}: wholePath,
	{"v1", "secret"}: wholePath, {"secret", "data"}: wholePath, {"secret", "metadata"}: wholePath,
	{"ui", "mounts"}: wholePath,
}

// Template replaces the ids and names in a path, so that an operation has the
// same one in every run: "/subscriptions/{id}/resourceGroups/{name}". It relies
// on the shapes of ids, and on the REST convention that a plural noun is
// followed by the name of one such thing.
func Template(path string) string {
	segments := strings.Split(path[1:], "/")
	lower := strings.ToLower(segments[0])
	azure := lower == "subscriptions" || lower == "providers" && len(segments) > 1 && strings.Contains(segments[1], ".")
	var out strings.Builder
	names, previous := 0, "" // how many names are due, and the last literal segment
	for i, segment := range segments {
		// Google's custom methods: /v1/projects/demo:getIamPolicy
		method := ""
		if colon := strings.LastIndexByte(segment, ':'); colon > 0 && shape.IsWord(segment[colon+1:]) && strings.Count(segment, ":") == 1 {
			segment, method = segment[:colon], segment[colon:]
		}
		out.WriteByte('/')
		namesDue, isPhrase := phrases[[2]string{segments[max(0, i-1)], segment}]
		switch {
		case segment == "":
		case isPhrase && !azure:
			out.WriteString(segment)
			names, previous = namesDue, ""
		case names == wholePath:
			return out.String() + "{name}"
		case (azure && previous == "providers" || previous == "apis") && namespaceShape.MatchString(segment) && segment != secret.Redacted,
			!azure && versionShape.MatchString(segment), i == 0 && dateShape.MatchString(segment):
			out.WriteString(segment)
			names, previous = 0, ""
		case i > 0 && versionShape.MatchString(segments[i-1]) && literalShape.MatchString(segment) && !isLiteral(segment):
			out.WriteString(segment) // an API's name, such as "unity-catalog"
		case i > 1 && !azure && slices.Contains(pathCollections, previous):
			return out.String() + "{name}"
		case names > 0 && (azure || !slices.Contains(verbs, segment)) || !isLiteral(segment):
			out.WriteString(placeholder(segment))
			names, previous = max(0, names-1), ""
		default:
			previous = strings.ToLower(segment)
			if previous == "resourcegroups" {
				segment = "resourceGroups" // Azure's SDKs spell it both ways
			}
			out.WriteString(segment)
			names = namesAfter(previous, azure)
		}
		out.WriteString(method)
	}
	return out.String()
}

func namesAfter(word string, azure bool) int {
	switch {
	case word == "repos" || word == "providers" && !azure:
		return 2 // the owner and the name
	case azure, slices.Contains(singularCollections, word), strings.HasSuffix(word, "s") && !slices.Contains(notCollections, word):
		return 1
	}
	return 0
}

func placeholder(segment string) string {
	if shape.IsNumber(segment) || segment == secret.Redacted || shape.IsUUID(segment) || hexShape.MatchString(segment) ||
		strings.HasPrefix(segment, "ocid1.") {
		return "{id}"
	}
	return "{name}"
}

// dns_records, address-groups, virtualNetworks, $ref, .well-known, meta-data
var literalShape = regexp.MustCompile(`^[$.]?[A-Za-z][a-z]*([A-Z]{1,4}[a-z]+|[_.-][a-z]+)*$`)

// isLiteral reports whether a segment reads as a part of the API. A hyphen more
// often joins the words of a name, unless they end in a plural.
func isLiteral(segment string) bool {
	if len(segment) > 48 || !literalShape.MatchString(segment) {
		return false
	}
	return !strings.ContainsAny(segment[1:], "-.") || strings.HasSuffix(segment, "s") ||
		slices.Contains([]string{".well-known", "meta-data", "instance-identity", "terraform.json"}, segment)
}
