package assign

import (
	"math"
	"slices"
)

// Margins returns, for each seated row, how much more it would cost at the least
// to move it to a free column or to swap it with one other row.
func Margins(rows []Row, seats []Seat) []float64 {
	holders := map[int32]int{}
	for i, seat := range seats {
		holders[int32(seat.Column)] = i
	}
	margins := slices.Repeat([]float64{math.Inf(1)}, len(rows))
	for i, seat := range seats {
		if seat.Column < 0 {
			continue
		}
		held := rows[i].option(seat.Column).Cost
		for _, o := range rows[i].Options {
			j, taken := holders[o.Column]
			if !taken {
				margins[i] = min(margins[i], o.Cost-held)
				continue
			}
			k := slices.IndexFunc(rows[j].Options, func(o Option) bool { return int(o.Column) == seat.Column })
			if j != i && k >= 0 {
				margins[i] = min(margins[i], o.Cost-held+rows[j].Options[k].Cost-rows[j].option(int(o.Column)).Cost)
			}
		}
	}
	return margins
}
