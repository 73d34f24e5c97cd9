package analysis

import "strings"

// withoutKey returns what follows the instance key that text starts with, as in
// `[0].a` or `["a \"quoted\" key"].a`, or else text.
func withoutKey(text string) string {
	if !strings.HasPrefix(text, "[") {
		return text
	}
	quoted := false
	for i := 1; i < len(text); i++ {
		switch {
		case text[i] == '\\':
			i++
		case text[i] == '"':
			quoted = !quoted
		case text[i] == ']' && !quoted:
			return text[i+1:]
		}
	}
	return text
}

// modulesOf returns the modules that hold an address, outermost first. They have
// no instance keys, so that every instance of one module block has one name.
func modulesOf(address string) (modules []string) {
	const call = "module."
	for path := ""; strings.HasPrefix(address, call); path += "." {
		end := len(call) + strings.IndexAny(address[len(call):], ".[")
		rest, holds := strings.CutPrefix(withoutKey(address[end:]), ".")
		if end <= len(call) || !holds {
			break
		}
		path, address = path+address[:end], rest
		modules = append(modules, path)
	}
	return modules
}

// isUnder reports whether an address is target or lies under it. A part of target
// that has no instance key stands for every instance.
func isUnder(address, target string) bool {
	for target != "" {
		if target[0] == '.' {
			address = withoutKey(address)
		}
		if address == "" || address[0] != target[0] {
			return false
		}
		address, target = address[1:], target[1:]
	}
	return address == "" || address[0] == '.' || address[0] == '['
}
