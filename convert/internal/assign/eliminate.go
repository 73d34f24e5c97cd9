package assign

// eliminate fills in each row's viable columns, given one full assignment.
//
// Taking "one candidate left" again and again would stop at the first two
// rows that could swap. This goes on past them: a row can take another's
// column only if that one can move on in turn, either round a cycle that frees
// the first row's own column or along a chain that ends at a free column.
func eliminate(rows []Row, seats []Seat, holder []int) {
	e := elimination{rows: rows, holder: holder, nodes: make([]rowNode, len(rows))}
	for i := range rows {
		if column := seats[i].Column; column < 0 || rows[i].option(column).Doubtful {
			e.distrust(i)
		}
	}
	for i := range rows {
		if e.nodes[i].index == 0 {
			e.connect(i)
		}
	}
	for i := range rows {
		if rows[i].Open || e.nodes[i].distrusted {
			continue
		}
		for _, o := range rows[i].Options {
			if h := holder[o.Column]; !o.Doubtful && (h < 0 || e.nodes[h].movable || e.nodes[h].cycle == e.nodes[i].cycle) {
				seats[i].Viable = append(seats[i].Viable, int(o.Column))
			}
		}
	}
}

type elimination struct {
	rows   []Row
	holder []int
	nodes  []rowNode
	stack  []int
	count  int
}

type rowNode struct {
	// distrusted is set where rows outnumber their columns. Something was
	// assumed there that is not so, and nothing follows from it.
	distrusted bool
	movable    bool // it can give up its column without another row taking a turn in it
	cycle      int  // its strongly connected component, from 1
	index, low int
}

func (e *elimination) distrust(i int) {
	if e.nodes[i].distrusted {
		return
	}
	e.nodes[i].distrusted = true
	for _, o := range e.rows[i].Options {
		if h := e.holder[o.Column]; h >= 0 && !o.Doubtful {
			e.distrust(h)
		}
	}
}

// connect is Tarjan's algorithm on the graph of "could take the column of".
func (e *elimination) connect(i int) {
	n := &e.nodes[i]
	e.count++
	n.index, n.low = e.count, e.count
	n.movable = e.rows[i].Open || n.distrusted
	bottom := len(e.stack)
	e.stack = append(e.stack, i)
	for _, o := range e.rows[i].Options {
		h := e.holder[o.Column]
		if o.Doubtful || h < 0 {
			n.movable = n.movable || !o.Doubtful
			continue
		}
		next := &e.nodes[h]
		if next.index == 0 {
			e.connect(h)
		}
		if next.cycle == 0 {
			n.low = min(n.low, next.low)
		}
		n.movable = n.movable || next.movable
	}
	if n.low == n.index {
		for _, member := range e.stack[bottom:] {
			e.nodes[member].cycle, e.nodes[member].movable = n.index, n.movable
		}
		e.stack = e.stack[:bottom]
	}
}
