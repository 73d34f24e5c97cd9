package scrub

import (
	"regexp"
	"strings"

	"github.com/tfspan/tfspan/spans"
)

// Names gives what a trace calls things the names that they have in the scrubbed log.
type Names struct {
	r   *rewriter
	raw bool
}

// NewNames takes the naming of the log. With raw, every name stays as it is.
func NewNames(naming Naming, raw bool) Names { return Names{newRewriter(naming), raw} }

// Span returns a span's name, or as much of it as is fixed words.
func (n Names) Span(s *spans.Span) string {
	if n.raw {
		return s.Name
	}
	switch step := s.Attrs.Str(spans.KeyStep); {
	case s.Kind == spans.Resource:
		return n.r.node(s.Name)
	case s.Kind == spans.Provider:
		return n.r.binary(s.Name)
	case s.Kind == spans.RPC:
		return fixedMethod(s.Name)
	case s.Kind == spans.HTTP:
		operation, _, _ := strings.Cut(s.Name, " ") // a path may follow
		return operation
	case step != "":
		return strings.ReplaceAll(step, "_", " ")
	}
	return s.Name
}

// Program returns the name of Terraform or of a plugin, with its version.
func (n Names) Program(service spans.Service) string {
	name, version := service.Name, service.Version
	if !n.raw {
		version = leadingVersion(version)
		if name != "tofu" && name != "opentofu" {
			name = n.r.binary(name)
		}
	}
	return strings.TrimSpace(name + " " + version)
}

// Unit returns the path of one of Terragrunt's units.
func (n Names) Unit(path string) string {
	if n.raw || path == "" {
		return path
	}
	return n.r.unit(path)
}

var plainFolder = regexp.MustCompile(`^[\w.-]+$`)

func (r *rewriter) unit(path string) string {
	folders := strings.Split(path, "/")
	for i, folder := range folders {
		if folder != "." && folder != ".." && (!r.keep || !plainFolder.MatchString(folder)) {
			folders[i] = r.word(folder)
		}
	}
	return strings.Join(folders, "/")
}
