package job

import (
	"bytes"
	"slices"
	"sync/atomic"
)

// 2025-03-04T10:00:00.000Z [INFO]  CLI command args: []string{"apply"}
const startMarker = "CLI command args: "

// A startCounter counts the runs in a log, even one in which they are mixed.
type startCounter struct {
	atomic.Int64
	tail []byte // too short to hold a marker
}

func (c *startCounter) Write(chunk []byte) (int, error) {
	text := slices.Concat(c.tail, chunk)
	c.Add(int64(bytes.Count(text, []byte(startMarker))))
	c.tail = bytes.Clone(text[max(0, len(text)-len(startMarker)+1):])
	return len(chunk), nil
}
