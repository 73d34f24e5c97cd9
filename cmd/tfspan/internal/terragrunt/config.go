package terragrunt

import (
	"maps"
	"path/filepath"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// A config is what a unit's files say, as far as they can be worked out without
// running anything.
type config struct {
	dependencies []string // folders
	orderKnown   bool
	program      string // terraform_binary
	programKnown bool
}

// A block holds the values of its attributes. One that cannot be worked out is
// unknown, and one that is not set is null.
type block map[string]cty.Value

// readConfig merges a unit's file over those that it includes, as Terragrunt does.
func readConfig(folder, name string) *config {
	own := openFile(folder, filepath.Join(folder, name))
	if own == nil {
		return new(config)
	}
	var (
		merged  = merger{labelled: map[string]block{}}
		exposed = map[string]cty.Value{}
		isDeep  bool
	)
	for _, include := range own.blocks("include") {
		attrs := own.values(include)
		path, ok := text(attrs["path"])
		included := openFile(folder, from(folder, path))
		if !ok || included == nil {
			return new(config)
		}
		included.addLocals()
		exposed[label(include)] = included.asValue()
		if strategy, _ := text(attrs["merge_strategy"]); strategy != "no_merge" {
			merged.add(included, strategy == "deep")
			isDeep = isDeep || strategy == "deep"
		}
	}
	own.scope.Variables["include"] = cty.ObjectVal(exposed)
	own.addLocals()
	merged.add(own, isDeep)

	c := new(config)
	c.program, c.programKnown = text(merged.program)
	c.programKnown = c.programKnown || merged.program.IsNull()
	c.dependencies, c.orderKnown = merged.folders(folder, name)
	return c
}

func label(b *hclsyntax.Block) string {
	if len(b.Labels) == 0 {
		return ""
	}
	return b.Labels[0]
}

// A merger collects files, of which the later overrule the earlier. A dependency
// that is replaced by any but a deep merge still orders the units.
type merger struct {
	dependency []block
	labelled   map[string]block // the last of those with each label
	paths      []cty.Value      // a list from each dependencies block
	program    cty.Value
}

func (m *merger) add(f *file, deep bool) {
	if attr := f.body.Attributes["terraform_binary"]; attr != nil {
		m.program = f.value(attr)
	}
	for _, b := range f.blocks("dependencies") {
		m.paths = append(m.paths, f.values(b)["paths"])
	}
	for _, b := range f.blocks("dependency") {
		name, attrs := label(b), f.values(b)
		if deep && m.labelled[name] != nil {
			maps.Copy(m.labelled[name], attrs)
		} else {
			m.dependency, m.labelled[name] = append(m.dependency, attrs), attrs
		}
	}
}

// folders returns nothing unless every dependency is known to be a unit.
func (m *merger) folders(unit, configName string) (folders []string, known bool) {
	var paths []cty.Value
	for _, list := range m.paths {
		if list.IsNull() || !list.IsKnown() || !list.CanIterateElements() {
			return nil, false
		}
		paths = append(paths, list.AsValueSlice()...)
	}
	for _, attrs := range m.dependency {
		switch enabled := attrs["enabled"]; {
		case enabled.IsNull(), enabled.RawEquals(cty.True):
			paths = append(paths, attrs["config_path"])
		case !enabled.RawEquals(cty.False):
			return nil, false
		}
	}
	for _, value := range paths {
		path, ok := text(value)
		folder := from(unit, path)
		switch {
		case ok && exists(filepath.Join(folder, configName)):
			folders = append(folders, folder)
		case ok && exists(folder) && !isFolder(folder):
			folders = append(folders, filepath.Dir(folder))
		default:
			return nil, false
		}
	}
	return folders, true
}

func text(value cty.Value) (string, bool) {
	if value.IsNull() || !value.IsKnown() || value.Type() != cty.String {
		return "", false
	}
	return value.AsString(), true
}

// from returns a path that may be relative to folder as an absolute one.
func from(folder, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(folder, path)
}
