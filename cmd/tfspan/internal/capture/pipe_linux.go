package capture

import "golang.org/x/sys/unix"

// enlarge reports whether the pipe now holds pipeBytes.
func enlarge(pipe int) bool {
	_, err := unix.FcntlInt(uintptr(pipe), unix.F_SETPIPE_SZ, pipeBytes)
	return err == nil
}
