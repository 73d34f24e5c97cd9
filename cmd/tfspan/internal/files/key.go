package files

import (
	"bytes"
	"fmt"
	"io"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// A short key can be guessed along with the names that it hides, and a long
// file is more likely a log given by mistake.
const shortestKey, longestKeyFile = 16, 8 << 10

// ReadKey returns the secret in a --key-file, which may be text or raw bytes.
// Space around it, the style of its line ends and the encoding that a byte order
// mark announces make no difference. No error quotes the file.
func ReadKey(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, Error(path, err)
	}
	defer file.Close()
	text := transform.NewReader(file, unicode.BOMOverride(transform.Nop))
	content, err := io.ReadAll(io.LimitReader(text, longestKeyFile+1))
	if err != nil {
		return nil, Error(path, err)
	}
	key := bytes.ReplaceAll(bytes.TrimSpace(content), []byte("\r\n"), []byte("\n"))
	const advice = `"openssl rand -hex 32" makes a good one`
	switch {
	case len(content) > longestKeyFile:
		return nil, fmt.Errorf("%s: a key file is at most %d KiB; %s", path, longestKeyFile>>10, advice)
	case len(key) == 0:
		return nil, fmt.Errorf("%s: the key file is empty; %s", path, advice)
	case len(key) < shortestKey:
		return nil, fmt.Errorf("%s: the key is too short: it needs at least %d bytes; %s", path, shortestKey, advice)
	}
	return key, nil
}
