package watch

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

var programs = []string{"terraform", "terragrunt", "tofu"}

// heldByTerraform reports whether Terraform, OpenTofu or Terragrunt is seen to have
// a file open. Only Linux shows that, and only of the user's own processes.
func heldByTerraform(path string) bool {
	log, _ := os.Stat(path)
	names, _ := filepath.Glob("/proc/[0-9]*/comm")
	for _, file := range names {
		name, _ := os.ReadFile(file)
		if !slices.ContainsFunc(programs, func(program string) bool { return strings.HasPrefix(string(name), program) }) {
			continue
		}
		descriptors, _ := filepath.Glob(filepath.Join(filepath.Dir(file), "fd", "*"))
		for _, descriptor := range descriptors {
			if open, _ := os.Stat(descriptor); os.SameFile(log, open) {
				return true
			}
		}
	}
	return false
}
