//go:build unix

package shim

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

// statusCannotRun is what a shell gives for a command that it cannot start.
const statusCannotRun = 126

// ActIfShim does not return if this process was started as a shim.
func ActIfShim() {
	var err error
	if len(os.Args) > 1 && os.Args[0] == relayName && isShim(os.Args[1]) {
		err = relay(os.Args[1], os.Args[2:])
	} else if path := findShim(os.Args[0]); path != "" {
		// Under Terraform's name, `pkill -INT terraform` would reach the run twice, and
		// under ours `pkill -KILL tfspan` would end it.
		err = syscall.Exec(filepath.Join(dirOf(path), relayName), append([]string{relayName, path}, os.Args[1:]...), os.Environ())
	} else if os.Args[0] == "tofu" || os.Args[0] == "terraform" {
		err = errors.New("it was started with neither PATH nor " + folderVariable)
	} else {
		return
	}
	fmt.Fprintf(os.Stderr, "tfspan: cannot run Terraform: %v\n", err)
	os.Exit(statusCannotRun)
}

// dirOf returns the directory of the set that a shim is in.
func dirOf(shim string) string { return filepath.Dir(filepath.Dir(shim)) }

func targetOf(shim string) (string, error) {
	return os.Readlink(filepath.Join(filepath.Dir(shim), "."+filepath.Base(shim)))
}

func isShim(path string) bool {
	if _, err := targetOf(path); err != nil {
		return false
	}
	_, err := os.Readlink(filepath.Join(dirOf(path), relayName))
	return err == nil
}

// findShim returns the path of the shim that a process of this name is, or "".
func findShim(name string) string {
	folders := []string{""}
	if name == filepath.Base(name) {
		folders = append(filepath.SplitList(os.Getenv("PATH")), os.Getenv(folderVariable))
	}
	for _, folder := range folders {
		if path, err := filepath.Abs(filepath.Join(folder, name)); err == nil && isShim(path) {
			return path
		}
	}
	return ""
}

// stepAside takes the set's shims out of the environment, since the program may be
// a wrapper that looks for Terraform in turn. It returns the program to start.
func stepAside(shim string) (string, error) {
	ours := filepath.Join(dirOf(shim), pathFolder)
	folders := filepath.SplitList(os.Getenv("PATH"))
	rest := slices.DeleteFunc(slices.Clone(folders), func(folder string) bool { return filepath.Clean(folder) == ours })
	_ = os.Unsetenv(folderVariable)
	if len(rest) == len(folders) {
		return targetOf(shim)
	}
	_ = os.Setenv("PATH", strings.Join(rest, string(filepath.ListSeparator)))
	if filepath.Dir(shim) == ours {
		return filepath.Base(shim), nil
	}
	return targetOf(shim)
}

// become replaces this process with the program.
func become(args []string) error {
	path, err := exec.LookPath(args[0])
	if err != nil && !errors.Is(err, exec.ErrDot) {
		return err
	}
	return syscall.Exec(path, args, os.Environ())
}
