package capture

import (
	"os"
	"slices"
	"strings"
)

const stdoutPath, stderrPath = "/dev/stdout", "/dev/stderr"

// chosenPath returns where the user expects the log, or "" for nowhere.
func chosenPath() string {
	if !isSet("TF_LOG_PATH") && userChoseLevel() {
		return stderrPath
	}
	return os.Getenv("TF_LOG_PATH")
}

func userChoseLevel() bool {
	return slices.ContainsFunc([]string{"TF_LOG", "TF_LOG_CORE", "TF_LOG_PROVIDER"}, isSet)
}

// lightLogging keeps every line that makes a span and leaves out the SDK's
// account of each attribute, which is most of a full TRACE log.
func lightLogging() []string {
	env := []string{"TF_LOG=TRACE"}
	if isSet("TF_LOG_SDK") { // the others are its parts
		return env
	}
	for _, entry := range []string{
		"TF_LOG_SDK=WARN", "TF_LOG_SDK_PROTO=TRACE",
		"TF_LOG_SDK_FRAMEWORK=WARN", "TF_LOG_SDK_MUX=WARN", "TF_LOG_SDK_HELPER_SCHEMA=WARN",
	} {
		if name, _, _ := strings.Cut(entry, "="); !isSet(name) {
			env = append(env, entry)
		}
	}
	return env
}

func isSet(name string) bool { return os.Getenv(name) != "" }
