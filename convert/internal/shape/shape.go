// Package shape tells what a piece of a log looks like. A text that has a
// known shape can be kept, where any other might be a secret.
package shape

import (
	"regexp"
	"strconv"
	"strings"
)

// IsDigit reports whether c is an ASCII digit.
func IsDigit(c byte) bool { return '0' <= c && c <= '9' }

// IsAlnum reports whether c is an ASCII letter or digit.
func IsAlnum(c byte) bool { return IsDigit(c) || 'a' <= c|0x20 && c|0x20 <= 'z' }

// IsNameByte reports whether c can be part of a name in Terraform's language.
func IsNameByte(c byte) bool { return nameBytes[c] }

var nameBytes = func() (table [256]bool) {
	for c := range table {
		table[c] = IsAlnum(byte(c)) || c == '_' || c == '-' || c >= 0x80
	}
	return table
}()

// IsOutsideName reports whether r is anything but an ASCII letter, digit, "_" or "-".
func IsOutsideName(r rune) bool { return r > 0x7f || !IsNameByte(byte(r)) }

// IsIdentifier reports whether s is short and made of ASCII names and dots.
func IsIdentifier(s string) bool {
	return len(s) <= 128 && !strings.ContainsFunc(s, func(r rune) bool { return r != '.' && IsOutsideName(r) })
}

// IsNumber reports whether s is all digits.
func IsNumber(s string) bool {
	return s != "" && !strings.ContainsFunc(s, func(r rune) bool { return r < '0' || r > '9' })
}

// IsWord reports whether s is a short run of letters that are not all capitals.
func IsWord(s string) bool {
	return s != "" && len(s) < 20 && strings.ToUpper(s) != s &&
		!strings.ContainsFunc(s, func(r rune) bool { return r > 0x7f || !IsAlnum(byte(r)) || IsDigit(byte(r)) })
}

// UUID matches one anywhere in a text: 5f0c2a9e-7b1d-4c3a-9e21-0d6b8f4a1c77.
var UUID = regexp.MustCompile(`[0-9A-Fa-f]{8}(-[0-9A-Fa-f]{4}){3}-[0-9A-Fa-f]{12}`)

// IsUUID reports whether s is one.
func IsUUID(s string) bool { return len(s) == 36 && UUID.MatchString(s) }

// Number reads an integer, or returns 0. Core relays a plugin's numbers through
// float64, so large ones have an exponent.
func Number(s string) int {
	if s == "" {
		return 0
	}
	f, err := strconv.ParseFloat(s, 64)
	if err != nil || !(f >= 0 && f < 1<<31) {
		return 0
	}
	return int(f)
}

// Region matches the name of one of AWS's, such as us-gov-west-1.
var Region = regexp.MustCompile(`^[a-z]{2,4}(-[a-z]{2,12}){1,3}-\d{1,2}$`)
