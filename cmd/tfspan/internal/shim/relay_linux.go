package shim

import "syscall"

// endWithParent passes on the one signal that a shim cannot catch. Whoever kills
// it takes it for Terraform.
func endWithParent() *syscall.SysProcAttr { return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL} }
