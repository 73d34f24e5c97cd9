package terragrunt

import (
	"cmp"
	"crypto/sha1"
	"encoding/base64"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const (
	defaultConfig = "terragrunt.hcl"
	stackConfig   = "terragrunt.stack.hcl"
	cacheFolder   = ".terragrunt-cache"
	stackFolder   = ".terragrunt-stack"
)

// An Estate is the folders in which a command runs Terraform, with or without
// Terragrunt. It is for one goroutine at a time.
type Estate struct {
	root      string // absolute, and spelt as Terragrunt spells it
	config    string // the name of a unit's file
	isRunning bool   // the command is Terragrunt

	configs map[string]*config // by the unit's folder
	byHash  map[string]string  // the same folders, as a download folder names them
}

// A Unit is a folder in which Terraform ran.
type Unit struct {
	// Name is its path from where the command ran, or that folder's own name.
	Name string
	// Launcher is [Launcher] or "".
	Launcher string
	// DependsOn holds the names of other units. It is all of them if OrderKnown.
	DependsOn  []string
	OrderKnown bool
}

// NewEstate returns the estate of a command that is about to run.
func NewEstate(args []string) (*Estate, error) {
	e := &Estate{config: defaultConfig, isRunning: Title(args) != "", configs: map[string]*config{}, byHash: map[string]string{}}
	if e.isRunning {
		e.root = workingDirSetting.value(args)
		e.config = filepath.Base(cmp.Or(configSetting.value(args), defaultConfig))
	}
	var err error
	e.root, err = filepath.Abs(e.root)
	return e, err
}

// Root returns the folder from which units are named.
func (e *Estate) Root() string { return e.root }

// UnitAt returns the unit of a run whose working directory is dir.
func (e *Estate) UnitAt(dir string) Unit {
	folder := e.folderOf(dir)
	unit := Unit{Name: e.nameOf(folder)}
	if !e.isUnit(folder) {
		if e.isRunning {
			unit.Launcher = Launcher
		}
		return unit
	}
	unit.Launcher = Launcher
	if c := e.configOf(folder); c.orderKnown {
		unit.OrderKnown = true
		for _, dependency := range c.dependencies {
			unit.DependsOn = append(unit.DependsOn, e.nameOf(dependency))
		}
		slices.Sort(unit.DependsOn)
		unit.DependsOn = slices.Compact(unit.DependsOn)
	}
	return unit
}

// folderOf finds the unit whose code Terragrunt has copied to dir.
//
//	/live/network/.terragrunt-cache/9bRIM7LCVZbLN2_oicaUR8RNh9Q/44pYde_WfmscOHP806GRgI1vGfw/vpc
//	/download-dir/9bRIM7LCVZbLN2_oicaUR8RNh9Q/44pYde_WfmscOHP806GRgI1vGfw/vpc
func (e *Estate) folderOf(dir string) string {
	above, _, isCached := strings.Cut(dir, string(filepath.Separator)+cacheFolder+string(filepath.Separator))
	parts := slices.DeleteFunc(strings.Split(dir, string(filepath.Separator)), func(part string) bool { return len(part) != len(hashOf("")) })
	if isCached && slices.Contains(parts, hashOf(above)) || len(parts) < 2 {
		return above
	}
	if e.byHash[parts[0]] == "" { // a stack makes its units as it runs
		folders, _ := e.folders()
		for _, folder := range folders {
			e.byHash[hashOf(folder)], e.byHash[hashOf(resolved(folder))] = folder, folder
		}
	}
	for _, part := range parts {
		if folder := e.byHash[part]; folder != "" {
			return folder
		}
	}
	return above
}

func hashOf(folder string) string {
	sum := sha1.Sum([]byte(filepath.ToSlash(folder)))
	return base64.RawURLEncoding.EncodeToString(sum[:])
}

func (e *Estate) nameOf(folder string) string {
	root := resolved(e.root)
	name, err := filepath.Rel(root, resolved(folder))
	if err != nil {
		name = folder
	}
	if own := filepath.Base(root); name == "." && !isFolder(filepath.Join(root, own)) {
		name = own
	}
	// A list of units has a line for each.
	return strings.ToValidUTF8(strings.ReplaceAll(filepath.ToSlash(name), "\n", " "), "\uFFFD")
}

func resolved(path string) string {
	target, _ := filepath.EvalSymlinks(path)
	return cmp.Or(target, path)
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func (e *Estate) isUnit(folder string) bool {
	file := filepath.Join(folder, e.config)
	return exists(file) || exists(file+".json")
}

func (e *Estate) configOf(folder string) *config {
	if e.configs[folder] == nil {
		e.configs[folder] = readConfig(folder, e.config)
	}
	return e.configs[folder]
}

// folders returns the units under the root and those that they depend on, and
// whether there can be no others.
func (e *Estate) folders() (folders []string, complete bool) {
	complete = true
	_ = fs.WalkDir(os.DirFS(e.root), ".", func(name string, entry fs.DirEntry, err error) error {
		path := filepath.Join(e.root, name)
		switch {
		case err != nil, entry.Name() == stackConfig:
			complete = false
		case !entry.IsDir():
		case name != "." && strings.HasPrefix(entry.Name(), ".") && entry.Name() != stackFolder:
			return fs.SkipDir
		case e.isUnit(path):
			folders = append(folders, path)
		}
		return nil
	})
	for i := 0; i < len(folders); i++ {
		c := e.configOf(folders[i])
		complete = complete && c.orderKnown
		for _, dependency := range c.dependencies {
			if !slices.Contains(folders, dependency) {
				folders = append(folders, dependency)
			}
		}
	}
	return folders, complete
}

// programs returns each value of terraform_binary, with "" for a unit that has
// none, and whether that is all of them.
func (e *Estate) programs() (programs []string, known bool) {
	folders, known := e.folders()
	found := map[string]bool{}
	for _, folder := range folders {
		c := e.configOf(folder)
		found[c.program], known = true, known && c.programKnown
	}
	return slices.Sorted(maps.Keys(found)), known
}
