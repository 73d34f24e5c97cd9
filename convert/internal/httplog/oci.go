package httplog

import (
	"regexp"
	"strings"

	"github.com/tfspan/tfspan/convert/internal/token"
)

// oci is the logging of Oracle Cloud's SDK, which OCI_GO_SDK_DEBUG turns on.
// Nothing ties a response to its request. It opens every message of the SDK,
// since only the next one ends a dump.
//
//	DEBUG 2026/03/04 10:00:00.776320 client.go:790: Dump Request POST /20160918/vcns HTTP/1.1
//	DEBUG 2026/03/04 10:00:00.975692 client.go:564: Dump Response HTTP/1.1 200 OK
var oci = Dialect{opens: opensOCI, Read: readOCI, headless: true}

// ociFailure is a request that the SDK dumps once it has failed. At the level
// "info" there is no other dump of it, and at "debug" this is the second.
//
//	INFO 2026/03/04 10:00:00.036426 client.go:553: Dump Request POST /20160918/vcns HTTP/1.1
var ociFailure = Dialect{opens: opensOCIFailure, Read: readOCI, lastResort: true, headless: true}

var ociPrefix = regexp.MustCompile(`^(VERBOSE|DEBUG|INFO) \d{4}/\d\d/\d\d \d\d:\d\d:\d\d\.\d{6} `)

func opensOCI(text string) bool {
	level, _, _ := strings.Cut(text[:min(len(text), len("VERBOSE "))], " ")
	return (level == "VERBOSE" || level == "DEBUG" || level == "INFO") && ociPrefix.MatchString(text)
}

func opensOCIFailure(text string) bool {
	return strings.HasPrefix(text, "INFO ") && opensOCI(text) && strings.Contains(firstLine(text), ": Dump Request ")
}

func readOCI(m Message) Entry {
	for _, marker := range []string{": Dump Request ", ": Dump Response "} {
		at := strings.Index(firstLine(m.Text), marker)
		if at < 0 {
			continue
		}
		// Not "Dump Request Body:", which may hold anything.
		dump := m.Text[at+len(marker):]
		line, _, _ := strings.Cut(dump, "\n")
		if _, ok := parseStartLine(line); ok {
			return readDump(dump, Pairing{Key: token.Hash("oci")})
		}
	}
	return nil
}
