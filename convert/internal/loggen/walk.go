package loggen

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

const (
	source   = "registry.terraform.io/hashicorp/aws"
	provider = `provider["` + source + `"]`
	binary   = "terraform-provider-aws_v6.46.0"
	path     = ".terraform/providers/" + source + "/6.46.0/linux_amd64/" + binary
)

// A block is a resource block with a count.
type block struct {
	address, resourceType string
	instances             []*resource
	parent                *block // the block that it refers to, or nil
	children              []*block
	running               int
}

type resource struct {
	*block
	number                int
	address, id, parentID string
}

// blocks divides the resources into blocks. Half are in one, and the others
// are in small blocks that form short chains.
func (g *generator) blocks() []*block {
	var all []*block
	for n := 0; n < g.Resources; {
		b := &block{resourceType: fmt.Sprintf("aws_thing%d", len(all)%g.Types)}
		b.address = fmt.Sprintf("%s.group%d", b.resourceType, len(all))
		size := 1 + g.random.IntN(6)
		if len(all) == 0 {
			size = (g.Resources + 1) / 2
		} else if len(all) > 1 && g.random.IntN(3) > 0 {
			b.parent = all[len(all)-1]
			b.parent.children = append(b.parent.children, b)
		}
		for i := 0; i < size && n < g.Resources; i, n = i+1, n+1 {
			r := &resource{block: b, number: n, address: fmt.Sprintf("%s[%d]", b.address, i), id: g.ID(n)}
			if b.parent != nil {
				r.parentID = b.parent.instances[0].id
			}
			b.instances = append(b.instances, r)
		}
		all = append(all, b)
	}
	return all
}

func (g *generator) run() {
	g.core("INFO", "Terraform version: 1.15.5")
	g.core("INFO", `CLI command args: []string{"apply", "-auto-approve", "-parallelism=%d", "-var", "password=CANARY-variable"}`, g.Parallelism)
	g.core("INFO", "backend/local: starting Apply operation")
	blocks := g.blocks()
	g.core("INFO", "backend/local: apply calling Plan")
	g.core("DEBUG", "Building and walking plan graph for NormalMode")
	g.walk(blocks, "walkPlan", g.plan)
	g.core("INFO", "backend/local: apply calling Apply")
	g.core("DEBUG", "Building and walking apply graph for NormalMode plan")
	g.walk(blocks, "walkApply", g.apply)
	g.core("TRACE", "statemgr.Filesystem: unlocking terraform.tfstate using fcntl flock")
}

func (g *generator) logGraph(blocks []*block, applying bool) {
	for _, b := range blocks {
		var references []string
		if b.parent != nil {
			references = append(references, b.parent.address+" (expand)")
		}
		names := []string{b.address + " (expand)"}
		if applying {
			for _, r := range b.instances {
				names = append(names, r.address)
			}
			if b.parent != nil {
				for _, r := range b.parent.instances {
					references = append(references, r.address)
				}
			}
		}
		for _, name := range names {
			g.core("DEBUG", "ProviderTransformer: %q (*terraform.NodeApplyableResourceInstance) needs %s", name, provider)
			g.core("DEBUG", "ReferenceTransformer: %q references: [%s]", name, strings.Join(references, " "))
		}
	}
}

// walk visits each resource once its block's parent is done and a slot is free.
func (g *generator) walk(blocks []*block, operation string, visit func(r *resource, done func())) {
	applying := operation == "walkApply"
	g.logGraph(blocks, applying)
	g.core("DEBUG", "Starting graph walk: %s", operation)
	g.startProvider()

	free, waiting := g.Parallelism, []*resource(nil)
	var expand func(b *block)
	var dispatch func()
	dispatch = func() {
		for ; free > 0 && len(waiting) > 0; free, waiting = free-1, waiting[1:] {
			r := waiting[0]
			g.after(g.between(0, 300*time.Microsecond), func() {
				visit(r, func() {
					g.core("TRACE", "vertex %q: visit complete", r.address)
					free++
					r.running--
					if r.running == 0 {
						for _, child := range r.children {
							expand(child)
						}
					}
					dispatch()
				})
			})
		}
	}
	expand = func(b *block) {
		b.running = len(b.instances)
		for _, i := range g.random.Perm(len(b.instances)) {
			r := b.instances[i]
			if !applying {
				g.core("DEBUG", "ReferenceTransformer: %q references: []", r.address)
			}
			g.core("TRACE", "vertex %q: starting visit (*terraform.NodeApplyableResourceInstance)", r.address)
			waiting = append(waiting, r)
		}
	}
	for _, b := range blocks {
		if b.parent == nil {
			expand(b)
		}
	}
	dispatch()
	g.drain()
	g.now = g.now.Add(20 * time.Millisecond)
	g.line("INFO", "provider", "plugin process exited", "plugin", path, "id", fmt.Sprint(g.pid))
}

func (g *generator) startProvider() {
	g.pid += 4000
	g.line("DEBUG", "provider", "starting plugin", "path", path)
	g.line("DEBUG", "provider", "plugin started", "path", path, "pid", fmt.Sprint(g.pid))
	g.now = g.now.Add(g.between(200*time.Millisecond, 400*time.Millisecond))
	g.line("DEBUG", "provider", "using plugin", "version", "5")
	g.rpc(nil, "ConfigureProvider", []string{"STS/GetCallerIdentity"}, func() {})
	g.drain()
}

func (g *generator) plan(r *resource, done func()) {
	g.core("TRACE", "readResourceInstanceState: reading state for %s", r.address)
	g.core("TRACE", `upgradeResourceState: schema version of %s is still 0; calling provider "aws" for any other minor fixups`, r.address)
	g.rpc(r, "UpgradeResourceState", nil, func() {
		g.stateWritten(r, "prevRunState")
		g.core("TRACE", "NodeAbstractResourceInstance.refresh for %s", r.address)
		g.hook(r, "refresh_start", "", "Refreshing state...")
		g.rpc(r, "ReadResource", []string{"SSM/GetParameter"}, func() {
			g.hook(r, "refresh_complete", "", "")
			g.stateWritten(r, "refreshState")
			g.planChange(r, func() {
				g.core("TRACE", "writeChange: recorded Update change for %s", r.address)
				done()
			})
		})
	})
}

func (g *generator) planChange(r *resource, done func()) {
	g.core("TRACE", "Re-validating config for %q", r.address)
	g.rpc(r, "ValidateResourceTypeConfig", nil, func() {
		g.rpc(r, "PlanResourceChange", nil, func() {
			g.legacyWarning(r, "an invalid plan")
			done()
		})
	})
}

func (g *generator) apply(r *resource, done func()) {
	g.core("TRACE", "readDiff: Read Update change from plan for %s", r.address)
	g.planChange(r, func() {
		began := g.now
		g.hook(r, "apply_start", "update", "Modifying...")
		g.core("INFO", "Starting apply for %s", r.address)
		g.core("DEBUG", "%s: applying the planned Update change", r.address)
		calls := []string{"SSM/PutParameter", "SSM/GetParameter", "SSM/ListTagsForResource"}
		if r.number == 0 {
			calls = append(calls, slices.Repeat([]string{"SSM/GetParameter"}, g.Polls)...)
		}
		g.rpc(r, "ApplyResourceChange", calls, func() {
			g.legacyWarning(r, "an unexpected new value")
			g.stateWritten(r, "workingState")
			g.hook(r, "apply_complete", "update", fmt.Sprintf("Modifications complete after %s", g.now.Round(time.Second).Sub(began.Round(time.Second))))
			g.core("DEBUG", "State storage *statemgr.Filesystem declined to persist a state snapshot")
			done()
		})
	})
}

func (g *generator) stateWritten(r *resource, state string) {
	g.core("TRACE", "NodeAbstractResourceInstance.writeResourceInstanceState to %s for %s", state, r.address)
	g.core("TRACE", "NodeAbstractResourceInstance.writeResourceInstanceState: writing state object for %s", r.address)
}

func (g *generator) legacyWarning(r *resource, what string) {
	if !g.Framework {
		g.core("WARN", "Provider %q produced %s for %s, but we are tolerating it because it is using the legacy plugin SDK.\n"+
			"    The following problems may be the cause of any confusing errors from downstream operations:\n"+
			`      - .description: was null, but now cty.StringVal("")`, source, what, r.address)
	}
}
