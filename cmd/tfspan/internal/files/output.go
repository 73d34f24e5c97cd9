package files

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

// Outputs writes the results of a command.
type Outputs struct {
	Streams
	// Inputs are the paths that are never written, under any name.
	Inputs []string
	// HoldsSignals says that the caller handles interrupts. Otherwise one that
	// comes while a file is half written removes it and ends the program.
	HoldsSignals bool
}

// Write calls write with the output that path names: standard output for "" and
// "-". A file appears whole or not at all.
func (o Outputs) Write(path string, write func(io.Writer) error) error {
	if err := o.check(path); err != nil {
		return err
	}
	info, _ := os.Stat(path)
	switch {
	case path == "" || path == "-" || os.SameFile(info, statStream(o.Out)):
		return write(o.Out)
	case os.SameFile(info, statStream(o.Err)):
		return write(o.Err)
	case info != nil && !info.Mode().IsRegular(): // a device or a pipe
		return writeInPlace(path, 0, write)
	}
	return o.replaceFile(path, info, write)
}

// Append adds to the end of a file, which need not exist.
func (o Outputs) Append(path string, write func(io.Writer) error) error {
	if err := o.check(path); err != nil {
		return err
	}
	return writeInPlace(path, os.O_CREATE|os.O_APPEND, write)
}

func writeInPlace(path string, flags int, write func(io.Writer) error) error {
	file, err := os.OpenFile(path, os.O_WRONLY|flags, 0o666)
	if err != nil {
		return Error(path, err)
	}
	return errors.Join(write(file), file.Close())
}

// WriteTemp writes a file as [os.CreateTemp] names it, and returns its path. A
// failure or an interrupt leaves no file.
func WriteTemp(pattern string, write func(io.Writer) error) (string, error) {
	file, err := os.CreateTemp("", pattern)
	if err != nil {
		return "", err
	}
	defer removeOnInterrupt(file.Name())()
	if err := errors.Join(write(file), file.Close()); err != nil {
		_ = os.Remove(file.Name())
		return "", err
	}
	return file.Name(), nil
}

// check refuses an output that is an input under any name, or is read-only.
func (o Outputs) check(path string) error {
	info, _ := os.Stat(path)
	isStream := path == "" || path == "-" || o.Include(info)
	if path == "" || path == "-" {
		path, info = "standard output", statStream(o.Out)
	}
	if info == nil || !info.Mode().IsRegular() {
		return nil
	}
	for _, input := range o.Inputs {
		if os.SameFile(info, o.statInput(input)) {
			return fmt.Errorf("will not overwrite the input: %s is the same file as %s", path, Name(input))
		}
	}
	if isStream {
		return nil
	}
	return checkWritable(path, info)
}

// checkWritable is needed because a rename asks only the directory. The mode
// counts even for root, whom nothing else would stop.
func checkWritable(path string, info fs.FileInfo) error {
	if info.Mode().Perm()&0o222 == 0 {
		return fmt.Errorf("%s: the file is read-only", path)
	}
	return writeInPlace(path, os.O_APPEND, func(io.Writer) error { return nil })
}

// replaceFile writes beside path and renames. old is nil for a new file.
func (o Outputs) replaceFile(path string, old fs.FileInfo, write func(io.Writer) error) error {
	target, err := followLinks(path)
	if err != nil {
		return Error(path, err)
	}
	mode := fs.FileMode(0o666)
	if old != nil {
		mode = old.Mode().Perm()
	}
	dir, _ := filepath.Split(target)
	tempPath := dir + ".tfspan-" + rand.Text()
	if !o.HoldsSignals {
		defer removeOnInterrupt(tempPath)()
	}
	temp, err := os.OpenFile(tempPath, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return Error(path, err)
	}
	defer os.Remove(tempPath)
	if old != nil {
		_ = temp.Chmod(mode) // undoes the umask, where the file system has modes
	}
	if err := errors.Join(write(temp), temp.Close()); err != nil {
		if pathErr, ok := errors.AsType[*fs.PathError](err); ok && pathErr.Path == tempPath {
			return Error(path, err)
		}
		return err
	}
	if o.inHead.isLost(target, tempPath) {
		return fmt.Errorf("will not overwrite the input: %s holds what came from standard input", path)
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
