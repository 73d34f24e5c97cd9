package main

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
)

// writeOutput calls write with the output that path names: standard output for
// "" and "-". A file appears whole or not at all, and is never one of inputs.
func (a *app) writeOutput(path string, inputs []string, write func(io.Writer) error) error {
	if err := a.checkOutput(path, inputs); err != nil {
		return err
	}
	info, _ := os.Stat(path)
	switch {
	case path == "" || path == "-" || os.SameFile(info, statStream(a.stdout)):
		return write(a.stdout)
	case os.SameFile(info, statStream(a.stderr)):
		return write(a.stderr)
	case info != nil && !info.Mode().IsRegular(): // a device or a pipe
		file, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err != nil {
			return fileError(path, err)
		}
		return errors.Join(write(file), file.Close())
	}
	return a.replaceFile(path, info, write)
}

// checkOutput refuses an output that is an input under any name.
func (a *app) checkOutput(path string, inputs []string) error {
	info, _ := os.Stat(path)
	if path == "" || path == "-" {
		path, info = "standard output", statStream(a.stdout)
	}
	if info == nil || !info.Mode().IsRegular() {
		return nil
	}
	for _, input := range inputs {
		if os.SameFile(info, a.statInput(input)) {
			return fmt.Errorf("will not overwrite the input: %s is the same file as %s", path, displayName(input))
		}
	}
	return nil
}

// replaceFile writes beside path and renames. old is nil for a new file.
func (a *app) replaceFile(path string, old fs.FileInfo, write func(io.Writer) error) error {
	target, err := followLinks(path)
	if err != nil {
		return fileError(path, err)
	}
	mode := fs.FileMode(0o666)
	if old != nil {
		mode = old.Mode().Perm()
	}
	dir, _ := filepath.Split(target)
	tempPath := dir + ".tfspan-" + rand.Text()
	if !a.holdsSignals {
		defer removeOnInterrupt(tempPath)()
	}
	temp, err := os.OpenFile(tempPath, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return fileError(path, err)
	}
	defer os.Remove(tempPath)
	if old != nil {
		_ = temp.Chmod(mode) // undoes the umask, where the file system has modes
	}
	if err := errors.Join(write(temp), temp.Close()); err != nil {
		if pathErr, ok := errors.AsType[*fs.PathError](err); ok && pathErr.Path == tempPath {
			return fileError(path, err)
		}
		return err
	}
	return os.Rename(tempPath, target)
}

// followLinks returns the file that opening path would write, which need not
// exist yet. Renaming onto a link would replace the link instead.
func followLinks(path string) (string, error) {
	for range 40 {
		target, err := os.Readlink(path)
		if err != nil {
			return path, nil //nolint:nilerr // not a link
		}
		if !filepath.IsAbs(target) {
			dir, _ := filepath.Split(path) // not cleaned: ".." may follow a link
			target = dir + target
		}
		path = target
	}
	return "", syscall.ELOOP
}

// removeOnInterrupt makes an interrupt remove path before it ends the program,
// until stop is called.
func removeOnInterrupt(path string) (stop func()) {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	go func() {
		if number, ok := (<-signals).(syscall.Signal); ok {
			_ = os.Remove(path)
			os.Exit(128 + int(number))
		}
	}()
	return func() {
		signal.Stop(signals)
		close(signals)
	}
}
