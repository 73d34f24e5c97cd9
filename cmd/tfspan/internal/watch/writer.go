package watch

import (
	"os"
	"path/filepath"
	"strings"
)

// heldByTerraform reports whether a Terraform or OpenTofu process is seen to have
// a file open. Only Linux shows that, and only of the user's own processes.
func heldByTerraform(path string) bool {
	log, _ := os.Stat(path)
	names, _ := filepath.Glob("/proc/[0-9]*/comm")
	for _, file := range names {
		name, _ := os.ReadFile(file)
		if !strings.HasPrefix(string(name), "terraform") && !strings.HasPrefix(string(name), "tofu") {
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
