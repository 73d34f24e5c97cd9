// Package foreign recognises the files that are given in place of a debug log by
// mistake, and says what to do instead.
package foreign

import (
	"bytes"
	"io"
	"regexp"
	"slices"

	"github.com/tfspan/tfspan/convert/internal/record"
	"github.com/tfspan/tfspan/internal/textfile"
)

// A Kind is what a file appears to be.
type Kind struct {
	name, advice string
	start        *regexp.Regexp
	// mayHoldLog is set for text in which a debug log can still come.
	mayHoldLog bool
}

// MakeLog is the advice for a user who has no log.
const MakeLog = "To make one: TF_LOG=TRACE TF_LOG_PATH=plan.log terraform plan"

const unpack = "Unpack it and give the log inside, or the whole folder with --join NAME"

// The kinds that a caller can ask for.
var (
	Empty = &Kind{"empty", "Terraform writes to TF_LOG_PATH only when TF_LOG is set too. " + MakeLog, regexp.MustCompile(`\A\s*\z`), true}
	// Console is never found by [Identify].
	Console = &Kind{name: "Terragrunt's console with no debug lines", mayHoldLog: true,
		advice: "To make a log: tfspan run -- terragrunt run --all -- plan, or TF_LOG=TRACE terragrunt run --all --log-format json -- plan 2>&1 | tee console.log"}
	Output = &Kind{
		"Terraform's own output", "Give it with --ui beside its log. " + MakeLog,
		// aws_vpc.main: Creating...
		// {"@level":"info","@message":"Terraform 1.9.0","@module":"terraform.ui",…
		regexp.MustCompile(`"@module": ?"(?:terraform|tofu)\.ui"|: (?:Refreshing state|Creating|Modifying|Destroying|Reading)\.\.\.|` +
			`(?:Apply|Destroy) complete!|Plan: \d+ to |No changes\. |used the selected providers to|Initializing (?:the backend|provider plugins|modules)`),
		true,
	}
)

// The first that matches a file's start is its kind.
var otherFiles = []*Kind{
	// A zip's first entry is named at byte 30.
	{"a saved plan", "A plan holds what will change, and nothing of how long it took. " + MakeLog, regexp.MustCompile(`(?s)\APK\x03\x04.{20,26}(?:tfplan|tfstate|tfconfig/)`), false},
	{"a zip archive", unpack, regexp.MustCompile(`\APK(?:\x03\x04|\x05\x06)`), false},
	{"a bzip2, xz or Zstandard archive", unpack, regexp.MustCompile(`\A(?:BZh\d1AY&SY|\x{FFFD}7zXZ\x00|\(\x{FFFD}/\x{FFFD})`), false},
	// {"format_version":"1.2","terraform_version":"1.9.0","planned_values":{
	{
		"a plan as JSON", "A plan holds what will change, and nothing of how long it took. " + MakeLog,
		regexp.MustCompile(`\A\s*\{\s*"format_version":[^{]*"(?:variables|planned_values|resource_changes|configuration)":`), false,
	},
	// {"version": 4, "terraform_version": "1.9.0", "serial": 3, "lineage": "…",
	// {"format_version":"1.0","terraform_version":"1.9.0","values":{
	{
		"a state file", "State holds what exists, and nothing of how long it took. " + MakeLog,
		regexp.MustCompile(`\A\s*\{\s*(?:"(?:version|serial|terraform_version)":[^{]*"(?:lineage|serial|resources|outputs|backend)":|"format_version":[^{]*"values":)`), false,
	},
}

// headBytes is how much of a file is looked at.
const headBytes = 32 << 10

// Identify reads the start of a file, and returns nil for one that it does not know.
func Identify(file io.Reader) *Kind {
	return firstOf(append(slices.Clip(otherFiles), Empty, Output), file)
}

// OtherFile is a quicker [Identify] that knows only what is neither a log nor output.
func OtherFile(file io.Reader) *Kind { return firstOf(otherFiles, file) }

func firstOf(kinds []*Kind, file io.Reader) *Kind {
	text, err := textfile.Open(file)
	if err != nil {
		return nil
	}
	head, err := io.ReadAll(io.LimitReader(text, headBytes))
	for _, kind := range kinds {
		sample := head
		if kind == Output {
			sample = []byte(record.Clean(string(head)))
		}
		if kind.start.Match(sample) && (kind != Empty || err == nil && len(head) < headBytes) {
			return kind
		}
	}
	return nil
}

// IsLog reports whether the start of a file has a line of a debug log.
func IsLog(file io.Reader) bool {
	text, err := textfile.Open(file)
	if err != nil {
		return false
	}
	head, _ := io.ReadAll(io.LimitReader(text, headBytes)) // what came before an error still tells
	for line := range bytes.Lines(head) {
		if header, ok := record.FindHeader(record.Clean(string(line))); ok && !bytes.Contains(line, []byte(`.ui"`)) && header.Level != record.NoLevel {
			return true
		}
	}
	return false
}

// IsOtherFile reports whether the file is certainly neither a log nor output.
func (k *Kind) IsOtherFile() bool { return k != nil && !k.mayHoldLog }

func (k *Kind) String() string { return k.name }

// Advice is a sentence or two with no last full stop, since it may end in a command.
func (k *Kind) Advice() string {
	if k == nil {
		return MakeLog
	}
	return k.advice
}
