package main

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

func (a *app) open(path string) (io.ReadCloser, error) {
	if path == "-" {
		return io.NopCloser(a.stdin), nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, fileError(path, err)
	}
	return file, nil
}

// statInput returns nil for an input that is no file.
func (a *app) statInput(path string) fs.FileInfo {
	if path == "-" {
		return statStream(a.stdin)
	}
	info, _ := os.Stat(path)
	return info
}

func statStream(stream any) fs.FileInfo {
	file, ok := stream.(*os.File)
	if !ok {
		return nil
	}
	info, _ := file.Stat()
	return info
}

// isOneFile reports whether two paths name one regular file, now or once it is
// written.
func isOneFile(a, b string) bool {
	if info, err := os.Stat(a); err == nil {
		other, _ := os.Stat(b)
		return info.Mode().IsRegular() && os.SameFile(info, other)
	}
	a, _ = filepath.Abs(a)
	b, _ = filepath.Abs(b)
	return a == b
}

// sizeOf returns -1 for an input of unknown size.
func (a *app) sizeOf(path string) int64 {
	if info := a.statInput(path); info != nil && info.Mode().IsRegular() {
		return info.Size()
	}
	return -1
}

func displayName(path string) string {
	if path == "-" {
		return "standard input"
	}
	return path
}

// fileError names the user's path in place of the system call and its path.
func fileError(path string, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return fmt.Errorf("%s: %w", path, err)
}
