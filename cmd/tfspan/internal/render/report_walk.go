package render

import (
	"fmt"

	"github.com/tfspan/tfspan/internal/words"
	"github.com/tfspan/tfspan/spans/analysis"
)

// Assumption is what every prediction rests on.
const Assumption = "A replay of the measured times, assuming that they do not change with load."

func (p *Page) predictions(r *analysis.Report) {
	p.Heading(fmt.Sprintf("The %s walk at other -parallelism values", r.Walk.Phase))
	if len(r.Walk.Predictions) == 0 {
		p.Paragraph(Plain("No prediction: " + r.Walk.NoPrediction + "."))
		return
	}
	columns, row := []Column{{Title: "-parallelism"}}, []Phrase{Faint.Of("predicted")}
	for _, prediction := range r.Walk.Predictions {
		column, cell := Column{words.Number(prediction.Parallelism), true}, Plain(words.Duration(prediction.Duration))
		if prediction.Parallelism == r.Parallelism {
			column.Title, cell.Style = column.Title+" (now)", Bold
		}
		columns, row = append(columns, column), append(row, cell)
	}
	p.Table(columns, [][]Phrase{row})
	p.Paragraph(Faint.Of(Assumption))
}
