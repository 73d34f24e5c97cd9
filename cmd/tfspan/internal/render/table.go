package render

import (
	"slices"
	"strings"
)

// A Column is the head of one column of a table.
type Column struct {
	Title string
	Right bool // for figures
}

// maxPadded is the widest that one cell makes its column. A longer one is
// written whole and pushes the rest of its own row along.
const maxPadded = 60

// Table writes rows, each with a phrase for every column. Nothing is cut, so
// long names read best in the last column. As text, a table whose columns have
// no titles has no head.
func (p *Page) Table(columns []Column, rows [][]Phrase) {
	p.begin(bodyBlock)
	head := make([]Phrase, len(columns))
	for i, column := range columns {
		head[i] = Faint.Of(column.Title)
	}
	if p.markdown {
		p.markdownTable(columns, head, rows)
		return
	}
	if slices.ContainsFunc(columns, func(c Column) bool { return c.Title != "" }) {
		rows = append([][]Phrase{head}, rows...)
	}
	widths := make([]int, len(columns))
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], min(widthOf(cell.Text), maxPadded))
		}
	}
	for _, row := range rows {
		line := ""
		for i, cell := range row {
			padding := strings.Repeat(" ", max(0, widths[i]-widthOf(cell.Text)))
			switch {
			case widths[i] == 0:
			case columns[i].Right:
				line += indent + padding + p.show(cell)
			default:
				line += indent + p.show(cell) + padding
			}
		}
		p.line(line)
	}
}

func (p *Page) markdownTable(columns []Column, head []Phrase, rows [][]Phrase) {
	writeRow := func(row []Phrase) {
		line := "|"
		for _, cell := range row {
			line += " " + p.show(cell) + " |"
		}
		p.line(line)
	}
	writeRow(head)
	rule := "|"
	for _, column := range columns {
		if column.Right {
			rule += "--:|"
		} else {
			rule += "---|"
		}
	}
	p.line(rule)
	for _, row := range rows {
		writeRow(row)
	}
}
