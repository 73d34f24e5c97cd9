package capture

import (
	"errors"
	"io"
)

func readPipe(string, io.Writer, bool) (stop func() error, err error) {
	return nil, errors.ErrUnsupported
}
