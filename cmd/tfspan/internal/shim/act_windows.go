package shim

// ActIfShim does nothing, since [Install] makes no shims on Windows.
func ActIfShim() {}
