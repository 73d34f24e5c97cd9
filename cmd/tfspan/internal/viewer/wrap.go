package viewer

import (
	"regexp"
	"strings"
)

// A piece is text after which a line may break.
type piece struct {
	Text string
	// IsFlag keeps a browser from breaking after a hyphen, as in "--ui".
	IsFlag bool
}

var (
	// --ui · -parallelism=50 · module.app.aws_iam_role.task["api"]
	awkwardWord = regexp.MustCompile(`\B--?[a-z][\w=-]{0,24}|\S{30,}`)
	// .task · ["api"] · /topics
	partStart = regexp.MustCompile(`\.[a-z]|\["|/[^/]`)
)

// pieces cuts text around each flag, and before each part of a long address or path.
func pieces(text string) (list []piece) {
	from := 0
	cut := func(at int, isFlag bool) {
		if at > from {
			list, from = append(list, piece{text[from:at], isFlag}), at
		}
	}
	for _, at := range awkwardWord.FindAllStringIndex(text, -1) {
		word := text[at[0]:at[1]]
		if strings.HasPrefix(word, "-") && len(word) < 30 {
			cut(at[0], false)
			cut(at[1], true)
			continue
		}
		for _, part := range partStart.FindAllStringIndex(word, -1) {
			cut(at[0]+part[0], false)
		}
	}
	cut(len(text), false)
	return list
}
