package assemble

// eliminate fills in each claim's viable slots, given one full assignment.
//
// Taking "one candidate left" again and again would stop at the first two
// claims that could swap. This goes on past them: a claim can take another's
// slot only if that one can move on in turn, either round a cycle that frees
// the first claim's own slot or along a chain that ends at a free slot.
func eliminate(claims []claim, holder []int) {
	e := elimination{claims: claims, holder: holder, nodes: make([]claimNode, len(claims))}
	for i := range claims {
		if c := &claims[i]; c.slot < 0 || c.options[c.optionFor(c.slot)].doubtful {
			e.distrust(i)
		}
	}
	for i := range claims {
		if e.nodes[i].index == 0 {
			e.connect(i)
		}
	}
	for i := range claims {
		c := &claims[i]
		if c.open || e.nodes[i].distrusted {
			continue
		}
		for _, o := range c.options {
			if h := holder[o.slot]; !o.doubtful && (h < 0 || e.nodes[h].movable || e.nodes[h].cycle == e.nodes[i].cycle) {
				c.viable = append(c.viable, int(o.slot))
			}
		}
	}
}

type elimination struct {
	claims []claim
	holder []int
	nodes  []claimNode
	stack  []int
	count  int
}

type claimNode struct {
	// distrusted is set where claims outnumber their slots. Something was
	// assumed there that is not so, and nothing follows from it.
	distrusted bool
	movable    bool // it can give up its slot without another claim taking a turn in it
	cycle      int  // its strongly connected component, from 1
	index, low int
}

func (e *elimination) distrust(i int) {
	if e.nodes[i].distrusted {
		return
	}
	e.nodes[i].distrusted = true
	for _, o := range e.claims[i].options {
		if h := e.holder[o.slot]; h >= 0 && !o.doubtful {
			e.distrust(h)
		}
	}
}

// connect is Tarjan's algorithm on the graph of "could take the slot of".
func (e *elimination) connect(i int) {
	n := &e.nodes[i]
	e.count++
	n.index, n.low = e.count, e.count
	n.movable = e.claims[i].open || n.distrusted
	bottom := len(e.stack)
	e.stack = append(e.stack, i)
	for _, o := range e.claims[i].options {
		h := e.holder[o.slot]
		if o.doubtful || h < 0 {
			n.movable = n.movable || !o.doubtful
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
