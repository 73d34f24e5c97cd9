package terragrunt

import (
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"
)

// A file is a unit's own configuration, or one that it includes.
type file struct {
	body  *hclsyntax.Body
	scope *hcl.EvalContext
}

// openFile returns nil for a file that is missing or is not HCL.
func openFile(unit, path string) *file {
	body := parse(path)
	if body == nil {
		return nil
	}
	f := &file{body, &hcl.EvalContext{Variables: map[string]cty.Value{}, Functions: functions(unit, path)}}
	if values := parse(filepath.Join(unit, "terragrunt.values.hcl")); values != nil { // a stack's unit has one
		f.scope.Variables["values"] = cty.ObjectVal(f.values(&hclsyntax.Block{Body: values}))
	}
	return f
}

func parse(path string) *hclsyntax.Body {
	source, err := os.ReadFile(path)
	if err != nil {
		return nil
	}
	parsed, problems := hclsyntax.ParseConfig(source, path, hcl.InitialPos)
	if problems.HasErrors() {
		return nil
	}
	return parsed.Body.(*hclsyntax.Body)
}

func (f *file) blocks(kind string) []*hclsyntax.Block {
	return slices.DeleteFunc(slices.Clone(f.body.Blocks), func(b *hclsyntax.Block) bool { return b.Type != kind })
}

func (f *file) value(attr *hclsyntax.Attribute) cty.Value {
	value, problems := attr.Expr.Value(f.scope)
	if problems.HasErrors() {
		return cty.DynamicVal
	}
	return value
}

func (f *file) values(b *hclsyntax.Block) block {
	values := block{}
	for name, attr := range b.Body.Attributes {
		values[name] = f.value(attr)
	}
	return values
}

// addLocals goes over the locals until no more become known, since they may
// refer to each other in any order.
func (f *file) addLocals() {
	locals := block{}
	for progress := true; progress; {
		progress = false
		f.scope.Variables["local"] = cty.ObjectVal(locals)
		for _, b := range f.blocks("locals") {
			for name, attr := range b.Body.Attributes {
				if _, done := locals[name]; done {
					continue
				}
				if value := f.value(attr); value.IsKnown() {
					locals[name], progress = value, true
				}
			}
		}
	}
}

// asValue is what another file sees of this one.
func (f *file) asValue() cty.Value {
	return cty.ObjectVal(block{"locals": f.scope.Variables["local"]})
}

// functions holds those of Terragrunt's functions that paths are usually made
// with and that run nothing. A call of any other has an unknown value.
func functions(unit, path string) map[string]function.Function {
	all := map[string]function.Function{
		"concat": stdlib.ConcatFunc, "format": stdlib.FormatFunc, "join": stdlib.JoinFunc,

		"basename":                    textFunction(func(args ...string) (string, error) { return filepath.Base(args[0]), nil }),
		"dirname":                     textFunction(func(args ...string) (string, error) { return filepath.Dir(args[0]), nil }),
		"get_terragrunt_dir":          textFunction(func(...string) (string, error) { return unit, nil }),
		"get_original_terragrunt_dir": textFunction(func(...string) (string, error) { return unit, nil }),
		"get_repo_root":               textFunction(func(...string) (string, error) { return folderWith(unit, ".git") }),
		"get_env": textFunction(func(args ...string) (string, error) {
			if value, isSet := os.LookupEnv(args[0]); isSet {
				return value, nil
			}
			return args[1], nil
		}),
		"find_in_parent_folders": textFunction(func(args ...string) (string, error) {
			name := append(args, defaultConfig)[0]
			folder, err := folderWith(filepath.Dir(unit), name)
			return filepath.Join(folder, name), err
		}),
	}
	if folder := filepath.Dir(path); folder != unit {
		all["get_parent_terragrunt_dir"] = textFunction(func(...string) (string, error) { return folder, nil })
	}
	return all
}

// textFunction may be given too few arguments: package function makes an error
// of the panic.
func textFunction(call func(args ...string) (string, error)) function.Function {
	return function.New(&function.Spec{
		VarParam: &function.Parameter{Type: cty.String},
		Type:     function.StaticReturnType(cty.String),
		Impl: func(values []cty.Value, _ cty.Type) (cty.Value, error) {
			args := make([]string, len(values))
			for i, value := range values {
				args[i] = value.AsString()
			}
			result, err := call(args...)
			return cty.StringVal(result), err
		},
	})
}

// folderWith returns the nearest folder from start upwards that holds name.
func folderWith(start, name string) (string, error) {
	for folder := start; ; folder = filepath.Dir(folder) {
		if exists(filepath.Join(folder, name)) {
			return folder, nil
		}
		if folder == filepath.Dir(folder) {
			return "", errors.New("not found")
		}
	}
}
