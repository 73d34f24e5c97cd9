package scrub

import (
	"regexp"
	"slices"
	"strings"

	"github.com/tfspan/tfspan/convert/internal/event"
	"github.com/tfspan/tfspan/convert/internal/shape"
	"github.com/tfspan/tfspan/convert/internal/token"
	"github.com/tfspan/tfspan/convert/internal/vocab"
)

// addresses replaces what the user chose in the names of Terraform's graph.
type addresses struct {
	*pseudonyms
	keep  bool
	nodes cache
	// typeWords has the words of the resource types so far, which are the provider's.
	typeWords map[string]bool
}

// maxNameBytes is more than any address or id has. A longer one is replaced whole.
const maxNameBytes = 16 << 10

// node rewrites a vertex's name: an address, and maybe its role.
//
//	module.app["blue"].aws_iam_role.task[0] (destroy deposed 67a2a594)
//	action.aws_lambda_invoke.migrate triggered by aws_db_instance.main (apply - after)
func (a *addresses) node(name string) string {
	if len(name) > maxNameBytes {
		return a.word(name)
	}
	return a.nodes.get(name, func(name string) string {
		n := event.AddressLength(name)
		out, role := a.address(name[:n]), name[n:]
		if trigger, ok := strings.CutPrefix(role, " triggered by "); ok {
			return out + " triggered by " + a.node(trigger)
		}
		if role == "" || knownRole.MatchString(role) {
			return out + role
		}
		// Its first words say what it is, and the rest only tells it from others.
		if start := roleStart.FindString(role); start != "" {
			return out + start + " " + a.word(role) + ")"
		}
		return out + " " + a.word(role)
	})
}

var (
	knownRole = regexp.MustCompile(`^(?: #\d+)?(?: \((?:expand|close|destroy|orphan|instance|validation|disabled|tainted|deposed|EachMode fixup|count boundary fixup|` +
		`(?:prepare|clean up) state|apply - (?:before|after)|(?:expand|destroy|orphan), (?:reference|input|cleanup|destroy|close))\))*$`)
	roleStart = regexp.MustCompile(`^ \((?:destroy deposed|destroy|deposed|expand|import id|import|orphan)?`)
)

// A step of an address is a name with any key after it.
type step struct{ name, key string }

func splitAddress(address string) (steps []step) {
	for address != "" {
		name := address
		if end := strings.IndexAny(address, ".["); end >= 0 {
			name = address[:end]
		}
		end := len(name)
		for end < len(address) && address[end] == '[' {
			end += keyLength(address[end:])
		}
		steps = append(steps, step{name, address[len(name):end]})
		address = strings.TrimPrefix(address[end:], ".")
	}
	return steps
}

// keyLength returns the length of the [0] or ["key"] that starts the rest of an address.
func keyLength(rest string) int {
	quoted := false
	for i := 1; i < len(rest); i++ {
		switch c := rest[i]; {
		case c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case c == ']' && !quoted:
			return i + 1
		}
	}
	return len(rest)
}

// address keeps an address's keywords, its type and its indexes.
func (a *addresses) address(address string) string {
	steps := splitAddress(address)
	out := make([]string, 0, len(steps))
	fixed := func(name string) { out, steps = append(out, name+a.keyOf(steps[0].key)), steps[1:] }
	chosen := func() { fixed(a.name(steps[0].name)) }
	for len(steps) > 1 && steps[0].name == "module" {
		fixed("module")
		chosen()
	}
	switch {
	case len(steps) == 0:
	case steps[0].name == "provider" && strings.HasPrefix(steps[0].key, `["`):
		out, steps = append(out, `provider["`+a.source(strings.Trim(steps[0].key, `["]`))+`"]`), steps[1:]
	case len(steps) == 1 && steps[0].name == "root":
		fixed("root")
	case len(steps) == 1:
	case slices.Contains([]string{"provider", "provisioner", "meta"}, steps[0].name):
		fixed(steps[0].name)
		fixed(a.pluginName(steps[0].name))
	case slices.Contains([]string{"var", "local", "output", "check"}, steps[0].name):
		fixed(steps[0].name)
	case len(steps) > 2 && slices.Contains([]string{"data", "ephemeral", "list", "action"}, steps[0].name):
		fixed(steps[0].name)
		fallthrough
	default:
		fixed(a.resourceType(steps[0].name))
	}
	for len(steps) > 0 {
		chosen()
	}
	return strings.Join(out, ".")
}

// name replaces the name of a block.
func (a *addresses) name(name string) string {
	if a.keep || len(name) <= maxIndexDigits && shape.IsNumber(name) { // an index, before 0.12
		return name
	}
	return a.word(name)
}

const maxIndexDigits = 5

func (a *addresses) keyOf(key string) string {
	switch inner := strings.TrimSuffix(strings.TrimPrefix(key, "["), "]"); {
	case key == "" || shape.IsNumber(inner):
		return key
	case a.keep:
		a.reveal(token.Unescape(inner))
		return key
	default:
		inner = strings.TrimSuffix(strings.TrimPrefix(inner, `"`), `"`)
		return `["` + a.key(inner, token.Unescape(inner)) + `"]`
	}
}

// aws_iam_role
var typeShape = regexp.MustCompile(`^[a-z][a-z0-9-]*(_[a-z0-9]+)+$`)

func (a *addresses) resourceType(name string) string {
	if !typeShape.MatchString(name) && !vocab.Has(name) {
		return a.name(name)
	}
	for word := range strings.SplitSeq(name, "_") {
		if !a.typeWords[word] && len(a.typeWords) < maxCached {
			a.typeWords[strings.Clone(word)] = true
		}
	}
	return name
}

// isKnownType reports whether the log has shown a name to be a resource type's.
// In free text its shape is not enough, since a file's name can have that.
func (a *addresses) isKnownType(name string) bool {
	return typeShape.MatchString(name) && !slices.ContainsFunc(strings.Split(name, "_"), func(word string) bool { return !a.typeWords[word] })
}

var pluginShape = regexp.MustCompile(`^[a-z][a-z0-9-]{0,63}$`)

// pluginName keeps a provider's own name, with which its resource types begin.
func (a *addresses) pluginName(name string) string {
	if pluginShape.MatchString(name) {
		return name
	}
	return a.word(name)
}

// source keeps the address of a provider that anyone can install.
//
//	registry.terraform.io/hashicorp/aws
func (a *addresses) source(source string) string {
	if strings.ContainsAny(source, `["\`) {
		return omitted
	}
	parts := strings.Split(source, "/")
	last := len(parts) - 1
	for i, part := range parts {
		switch {
		case i == last:
			parts[i] = a.pluginName(part)
		case last == 2 && isPublicRegistry(parts[0]) && shape.IsIdentifier(part), part == "hashicorp", part == "-":
		default:
			parts[i] = a.text(part)
		}
	}
	return strings.Join(parts, "/")
}

func isPublicRegistry(host string) bool {
	return host == "registry.terraform.io" || host == "registry.opentofu.org" || host == "terraform.io"
}

// terraform-provider-aws_v4.45.0_x5.exe
var binaryShape = regexp.MustCompile(`^terraform(?:-provi(?:der|sioner)-[a-z0-9-]+(?:_v?` + versionPattern + `)?(?:_x\d)?)?`)

const versionPattern = `\d+(?:\.\d+){1,3}(?:-(?:alpha|beta|rc|dev|pre)[\d.]*)?`

// binary keeps the name of a plugin's file, as far as it follows the convention.
func (a *addresses) binary(file string) string {
	name, _, _ := strings.Cut(strings.TrimSuffix(file, ".exe"), "_")
	if known := binaryShape.FindString(file); len(known) >= len(name) {
		return known
	}
	return a.word(name)
}

const systems, processors = `(?:linux|darwin|windows|freebsd|openbsd|solaris)`, `(?:amd64|arm64|arm|386|s390x|ppc64le)`

// linux_amd64
var platformShape = regexp.MustCompile(`^` + systems + `_` + processors + `$`)

// binaryPath drops the user's folders.
//
//	.terraform/providers/registry.terraform.io/hashicorp/aws/5.36.0/linux_amd64/terraform-provider-aws_v5.36.0_x5
func (a *addresses) binaryPath(path string) string {
	parts := strings.FieldsFunc(path, func(r rune) bool { return r == '/' || r == '\\' })
	n := len(parts)
	if n == 0 {
		return ""
	}
	file := a.binary(parts[n-1])
	if n < 6 || !platformShape.MatchString(parts[n-2]) || leadingVersion(parts[n-3]) == "" {
		return file
	}
	return strings.Join([]string{a.source(strings.Join(parts[n-6:n-3], "/")), leadingVersion(parts[n-3]), parts[n-2], file}, "/")
}

var versionStart = regexp.MustCompile(`^v?` + versionPattern)

func leadingVersion(text string) string { return versionStart.FindString(text) }
