// Package budget judges runs against --max-duration and --fail-on. A run passes
// only if its log could have shown it failing.
package budget

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"
)

// A Budget is what every run must keep to. The zero value asks for nothing.
type Budget struct {
	maxDuration limit
	failOn      codes
}

// AddFlags adds --max-duration and --fail-on, which refuse a bad value as they
// are parsed.
func (b *Budget) AddFlags(flags *pflag.FlagSet) {
	flags.Var(&b.maxDuration, "max-duration", "exit 3 if a run takes longer than `DURATION`, and 1 if the log cannot tell")
	flags.Var(&b.failOn, "fail-on", "exit 3 if a run has a cause or finding in `CODE,...`, such as throttling, and 1 if the log cannot tell")
}

// IsSet reports whether either flag was given.
func (b *Budget) IsSet() bool { return b.maxDuration > 0 || len(b.failOn) > 0 }

// A limit is the value of --max-duration.
type limit time.Duration

func (l *limit) Type() string { return "duration" }

func (l *limit) String() string {
	if *l == 0 {
		return ""
	}
	return time.Duration(*l).String()
}

func (l *limit) Set(value string) error {
	d, err := time.ParseDuration(value)
	if err != nil || d <= 0 {
		return errors.New("give a duration above zero, such as 90s or 10m")
	}
	*l = limit(d)
	return nil
}

// codes is the value of --fail-on, which may be repeated.
type codes []string

func (c *codes) Type() string   { return "codes" }
func (c *codes) String() string { return strings.Join(*c, ",") }

func (c *codes) Set(value string) error {
	for code := range strings.SplitSeq(value, ",") {
		code = strings.TrimSpace(code)
		if _, known := needs[code]; !known {
			return fmt.Errorf("there is no code %q; the codes are %s", code, strings.Join(slices.Sorted(maps.Keys(needs)), ", "))
		}
		if !slices.Contains(*c, code) {
			*c = append(*c, code)
		}
	}
	return nil
}
