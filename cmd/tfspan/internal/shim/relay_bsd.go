//go:build unix && !linux

package shim

import "syscall"

func endWithParent() *syscall.SysProcAttr { return nil }
