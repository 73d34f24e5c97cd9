// Package vocab knows the fixed words of Terraform, its providers and the
// clouds' APIs. Text that is made of them alone says nothing of its user.
//
// A word belongs in the lists if an error message or an API's path has it. One
// that is missing costs only some clarity, so the lists hold no word that is
// likelier to be a name or a password.
package vocab

import (
	_ "embed"
	"iter"
	"strings"
)

var (
	//go:embed prose.txt
	prose string
	//go:embed cloud.txt
	cloud string
)

var words = func() map[string]bool {
	set := map[string]bool{}
	// These have digits, which end any other word.
	for word := range strings.FieldsSeq(prose + cloud + "base64 ec2 ipv4 ipv6 k8s oauth2 route53 s3 sha256 utf8 v1 v2 v3 v4 x509") {
		set[word] = true
	}
	return set
}()

// endings turn a regular form of a word into the one that is listed.
var endings = [][2]string{{"s", ""}, {"es", ""}, {"ies", "y"}, {"ied", "y"}, {"ed", ""}, {"ed", "e"}, {"ing", ""}, {"ing", "e"}, {"ly", ""}}

// Has reports whether a word, in any case and any regular form, is a fixed one.
func Has(word string) bool {
	word = strings.ToLower(word)
	if words[word] {
		return true
	}
	for _, ending := range endings {
		stem, ok := strings.CutSuffix(word, ending[0])
		if !ok || len(stem) < 2 {
			continue
		}
		doubled := stem[len(stem)-1] == stem[len(stem)-2] && words[stem[:len(stem)-1]] // stopped
		if words[stem+ending[1]] || doubled {
			return true
		}
	}
	return false
}

// HasAll reports whether a name is made of fixed words alone, as "local-exec",
// "InvalidSubnetID.NotFound" and "dns_records" are.
func HasAll(name string) bool {
	known, all := Count(name)
	return all > 0 && known == all
}

// Count returns how many of a name's words are fixed ones, and how many it has.
func Count(name string) (known, all int) {
	if Has(name) {
		return 1, 1
	}
	for word := range Words(name) {
		all++
		if Has(word) {
			known++
		}
	}
	return known, all
}

// Words splits a name at "_", "-", "." and "/", and where a capital starts a
// word: "DescribeDBInstances" has three.
func Words(name string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for part := range strings.FieldsFuncSeq(name, func(r rune) bool { return strings.ContainsRune("_-./", r) }) {
			start := 0
			for i := 1; i <= len(part); i++ {
				if i < len(part) && !startsWord(part, i) {
					continue
				}
				if !yield(part[start:i]) {
					return
				}
				start = i
			}
		}
	}
}

func startsWord(s string, i int) bool {
	isUpper := func(c byte) bool { return 'A' <= c && c <= 'Z' }
	if !isUpper(s[i]) {
		return false
	}
	// The last capital of a run starts a word, unless it is that of a plural: "IDs".
	return !isUpper(s[i-1]) || i+1 < len(s) && 'a' <= s[i+1] && s[i+1:] != "s"
}

// usualPairs marks the pairs of letters that some fixed word has.
var usualPairs = func() (table [26][26]bool) {
	for word := range strings.FieldsSeq(prose + cloud) {
		for i := 1; i < len(word) && len(word) > 4; i++ { // shorter ones are often initials
			if a, b := word[i-1]-'a', word[i]-'a'; a < 26 && b < 26 {
				table[a][b] = true
			}
		}
	}
	return table
}()

// OddPairs counts the neighbouring letters of a word that no fixed word has.
// Names have few, and random letters about one in two.
func OddPairs(word string) int {
	odd := 0
	for i := 1; i < len(word); i++ {
		if a, b := word[i-1]|0x20-'a', word[i]|0x20-'a'; a < 26 && b < 26 && !usualPairs[a][b] {
			odd++
		}
	}
	return odd
}
