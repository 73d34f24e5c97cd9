package capture

import (
	"errors"
	"io"
)

func readPipe(string, io.Writer) (stop func() error, err error) { return nil, errors.ErrUnsupported }
