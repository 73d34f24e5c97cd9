//go:build unix && !linux

package capture

func enlarge(int) bool { return false }
