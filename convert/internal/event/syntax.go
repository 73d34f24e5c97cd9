package event

import "strings"

// These read the syntax of Terraform's lines for a caller that rewrites them.
// What they return is the log's own text.

// AddressLength returns the length of the address at the start of text.
func AddressLength(text string) int { return addressLength(text) }

// SplitOutput takes the lines that may be Terraform's output out of a record's text.
func SplitOutput(text string) (kept string, output []string) { return splitOutput(text) }

// CutProgress splits a line of human output about a resource into its address,
// the fixed words that say what is done to it, and the rest.
func CutProgress(line string) (address, verb, rest string, ok bool) {
	address, message, ok := cutProgress(line)
	if !ok {
		return "", "", "", false
	}
	verb = progressKinds[progressKindOf(message)].prefix
	return address, verb, message[len(verb):], true
}

// OpensRun reports whether a record's text is the banner or a line next to it.
func OpensRun(text string) bool { return opensRun(text) }

// IsCoreHTTP reports whether a line of core's belongs to a call.
func IsCoreHTTP(text string) bool { return isCoreHTTP(text) }

// IsChatter reports whether a plugin's TRACE message is about no request, call or sleep.
func IsChatter(text string) bool { return isChatter(text) }

// GoStrings returns the strings of a slice that was printed with %#v.
func GoStrings(list string) []string { return goStrings(list) }

// CommandWords returns the command and subcommand in args, if Terraform has them.
func CommandWords(args []string) []string { return strings.Fields(commandName(args)) }
