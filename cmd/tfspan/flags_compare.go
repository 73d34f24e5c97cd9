package main

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/tfspan/tfspan/cmd/tfspan/internal/render"
)

// A pageFormat is the value of a --format flag that also takes html.
type pageFormat struct{ render.Format }

const htmlFormat render.Format = "html"

const pageFormatUsage = "write as `FORMAT`: text, markdown, json or html"

func (f *pageFormat) Set(value string) error {
	if render.Format(value) == htmlFormat {
		f.Format = htmlFormat
	} else if err := f.Format.Set(value); err != nil {
		return errors.New("give text, markdown, json or html")
	}
	return nil
}

// A percentage is a share that a flag gives as 25%.
type percentage float64

func (p *percentage) Type() string   { return "percent" }
func (p *percentage) String() string { return fmt.Sprintf("%.4g%%", 100*float64(*p)) }

func (p *percentage) Set(value string) error {
	number, hasSign := strings.CutSuffix(value, "%")
	n, err := strconv.ParseFloat(number, 64)
	if err != nil || n < 0 || math.IsNaN(n) || math.IsInf(n, 0) {
		return errors.New("give a percentage such as 25%")
	}
	if !hasSign && n > 0 && n < 1 {
		return fmt.Errorf("it could mean %.4g%% or %.4g%%: add the sign", n, 100*n)
	}
	*p = percentage(n / 100)
	return nil
}
