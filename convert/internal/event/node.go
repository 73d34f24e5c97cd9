package event

import (
	"regexp"
	"strings"

	"github.com/tfspan/tfspan/convert/internal/shape"
)

// A Node is a vertex of Terraform's graph. Within a run, one name is one *Node.
type Node struct {
	// Address is the node's name without its role: an instance's address, or
	// such as `module.app.local.tags` and `provider["…/aws"].west`.
	Address string
	// Config is Address without instance keys.
	Config string
	// Module is the path at the start of Config, such as "module.app".
	Module string
	Kind   NodeKind
	// Type is a resource's type, or a provider's source address.
	Type   string
	Alias  string // a provider's
	Data   bool   // it only reads, as a data source does
	List   bool   // it is the list block of a query
	Action bool   // it is an action, which is treated as a resource
	// Trigger is the Config of the resource that sets off an action, where its
	// name says so. The action follows that resource, or else runs Before it.
	Trigger string
	Before  bool

	Destroy bool // it deletes an object
	Deposed bool // that object is what create_before_destroy left
	Group   bool // it stands for all instances of Config, or expands a module
	Close   bool // it ends a module or a provider
}

// IsInstance reports whether the node is one instance of a resource.
func (n *Node) IsInstance() bool { return n.Kind == ResourceNode && !n.Group }

// Keys returns the string keys in the node's address, as they are written there.
func (n *Node) Keys() (keys []string) {
	for rest := n.Address; ; {
		at := strings.Index(rest, `["`)
		if at < 0 {
			return keys
		}
		length := keyLength(rest[at:])
		if length > 0 {
			keys = append(keys, rest[at+len(`["`):at+length-len(`"]`)])
		}
		rest = rest[at+max(1, length):]
	}
}

// ModuleInstance returns Module with its keys, such as `module.app["blue"]`.
func (n *Node) ModuleInstance() string {
	if n.Module == "" {
		return ""
	}
	end := 0
	for dots := strings.Count(n.Module, "."); end < len(n.Address); {
		if n.Address[end] == '.' {
			if dots == 0 {
				break
			}
			dots--
		}
		if n.Address[end] == '[' {
			end += max(1, keyLength(n.Address[end:]))
		} else {
			end++
		}
	}
	return n.Address[:end]
}

// NodeKind says what a node stands for.
type NodeKind uint8

// The kinds.
const (
	OtherNode NodeKind = iota
	ResourceNode
	ProviderNode
	ModuleNode
	ValueNode // a variable, local or output
)

// parseNode reads a vertex's name.
//
//	module.app["blue"].aws_iam_role.task[0] (destroy deposed 67a2a594)
//	module.app.provider["registry.terraform.io/hashicorp/aws"].west (close)
//	action.aws_lambda_invoke.migrate triggered by aws_db_instance.main (apply - after)
//	action.aws_lambda_invoke.migrate (instance)
func parseNode(name string) *Node {
	length := addressLength(name)
	n := &Node{Address: name[:length]}
	role := name[length:]
	// Before 0.12 an instance was "aws_instance.web #0" or "aws_instance.web.0".
	if index, ok := strings.CutPrefix(role, " #"); ok {
		index, role, _ = strings.Cut(index, " ")
		role = " " + role
		if shape.IsNumber(index) {
			n.Address += "[" + index + "]"
		}
	} else if dot := strings.LastIndexByte(n.Address, '.'); dot > 0 && shape.IsNumber(n.Address[dot+1:]) {
		n.Address = n.Address[:dot] + "[" + n.Address[dot+1:] + "]"
	}
	trigger, triggered := strings.CutPrefix(role, " triggered by ")
	if triggered {
		length := addressLength(trigger)
		n.Trigger, role = withoutKeys(trigger[:length]), trigger[length:]
		n.Before = role == " (apply - before)"
	}
	invoked := role == invocationRole || triggered && role == ""
	role = strings.TrimSpace(role)
	if role != "" && role[0] != '(' {
		return n
	}
	n.Deposed = strings.HasPrefix(role, "(destroy deposed") || strings.HasPrefix(role, "(deposed")
	n.Destroy = strings.HasPrefix(role, "(destroy") || n.Deposed
	n.Close = role == "(close)"
	n.Group = strings.HasPrefix(role, "(expand") || strings.HasSuffix(role, " state)")
	n.classify()
	// An action's other vertices only evaluate its configuration, or hold its invocations.
	n.Group = n.Group || n.Action && !invoked
	return n
}

// BuiltInType is the resource type that Terraform serves without a provider process.
const BuiltInType = "terraform_data"

const invocationRole = " (instance)"

// Invoke is the action, as spans.KeyAction has it, of a node that is an Action.
const Invoke = "invoke"

func (n *Node) classify() {
	n.Config = withoutKeys(n.Address)
	parts := strings.Split(n.Config, ".")
	depth := 0
	for depth+1 < len(parts) && parts[depth] == "module" {
		depth += 2
	}
	n.Module, parts = strings.Join(parts[:depth], "."), parts[depth:]
	switch {
	case len(parts) == 0:
		n.Kind = ModuleNode
	case parts[0] == "provider":
		n.classifyProvider(parts[1:])
	case len(parts) == 2 && (parts[0] == "var" || parts[0] == "local" || parts[0] == "output"):
		n.Kind = ValueNode
	case len(parts) == 3 && (parts[0] == "data" || parts[0] == "ephemeral" || parts[0] == "list"):
		n.Kind, n.Type, n.Data, n.List = ResourceNode, parts[1], true, parts[0] == "list"
	case len(parts) == 3 && parts[0] == "action":
		n.Kind, n.Type, n.Action = ResourceNode, parts[1], true
	case len(parts) == 2 && parts[0] != "meta" && parts[0] != "provisioner" && parts[0] != "check" && parts[1] != "":
		n.Kind, n.Type = ResourceNode, parts[0]
	}
}

// provider["registry.terraform.io/hashicorp/aws"].west
// provider.aws.west
func (n *Node) classifyProvider(parts []string) {
	if _, source, ok := strings.Cut(n.Address, `provider["`); ok {
		n.Type, _, _ = strings.Cut(source, `"`)
		n.Config = strings.TrimPrefix(n.Module+`.provider["`+n.Type+`"]`, ".")
		if len(parts) > 0 {
			n.Config += "." + parts[0]
		}
	} else if len(parts) > 0 {
		n.Type, parts = parts[0], parts[1:]
	}
	if len(parts) > 0 {
		n.Alias = parts[0]
	}
	if isSourceAddress(n.Type) {
		n.Kind = ProviderNode
	}
}

// Plugin returns the likely name of the binary that serves a resource or a
// provider.
func (n *Node) Plugin() string {
	if n.Kind == ProviderNode {
		return providerPrefix + n.Type[strings.LastIndexByte(n.Type, '/')+1:]
	}
	return PluginOfType(n.Type)
}

// PluginOfType returns the binary that a resource type's name implies.
func PluginOfType(resourceType string) string {
	name, _, _ := strings.Cut(resourceType, "_")
	return providerPrefix + name
}

// addressLength returns the length of the address at the start of s. Keys may
// hold anything, spaces and brackets included.
func addressLength(s string) int {
	n := 0
	for n < len(s) {
		switch c := s[n]; {
		case shape.IsNameByte(c) || c == '.' && n+1 < len(s) && shape.IsNameByte(s[n+1]):
			n++
		case c == '[' && n > 0:
			key := keyLength(s[n:])
			if key == 0 {
				return n
			}
			n += key
		default:
			return n
		}
	}
	return n
}

// keyLength returns the length of the [0] or ["key"] at the start of s, or 0.
func keyLength(s string) int {
	if !strings.HasPrefix(s, `["`) {
		if end := strings.IndexByte(s[:min(len(s), 12)], ']'); end > 0 && shape.IsNumber(s[1:end]) {
			return end + 1
		}
		return 0
	}
	for i := len(`["`); i+1 < len(s) && s[i] != '\n'; i++ {
		switch {
		case s[i] == '\\':
			i++
		case s[i] == '"' && s[i+1] == ']':
			return i + 2
		case s[i] == '"':
			return 0
		}
	}
	return 0
}

func withoutKeys(address string) string {
	var config strings.Builder
	for {
		at := strings.IndexByte(address, '[')
		if at < 0 {
			return config.String() + address
		}
		config.WriteString(address[:at])
		address = address[at+max(1, keyLength(address[at:])):]
	}
}

// registry.terraform.io/hashicorp/aws
var sourceAddress = regexp.MustCompile(`^[\w.:-]+(/[\w-]+){0,2}$`)

func isSourceAddress(s string) bool { return len(s) <= 256 && sourceAddress.MatchString(s) }
