// Package loggen makes up the debug log of a Terraform run, with the truth
// behind it, for tests and benchmarks. The same Config gives the same bytes.
package loggen

import (
	"bufio"
	"container/heap"
	"fmt"
	"io"
	"math/rand/v2"
	"time"
)

// A Config describes a run of "terraform apply" that refreshes every resource
// and then changes it.
type Config struct {
	Seed      uint64
	Resources int
	// Types is how many resource types there are. Zero means 4.
	Types int
	// Parallelism is the number of slots. Zero means 10.
	Parallelism int
	// Debug leaves out the TRACE lines.
	Debug bool
	// JSON writes the log as TF_LOG=JSON does.
	JSON bool
	// JSONOutput writes Terraform's own output as -json does.
	JSONOutput bool
	// Quiet leaves out the SDK's chatter, which is most of a real log's bytes.
	Quiet bool
	// Framework leaves out the warnings that only legacy providers cause, so
	// that at DEBUG nothing shows when an RPC ended.
	Framework bool
	// REST makes the provider dump its calls as plain text, with no request ids.
	REST bool
	// Polls is how many more calls the first resource makes as it is changed.
	Polls int
	// BodyBytes pads each response body.
	BodyBytes int
	// ID returns the id of the nth resource. Nil gives random ones.
	ID func(n int) string
	// Request returns the body of a resource's requests. The parent is the id of
	// the resource that it depends on, or "". Nil gives a form with the id.
	Request func(id, parent string) string
}

// Truth maps the aws.request_id of each call, or with REST its host, to its
// resource's address.
type Truth map[string]string

// Write writes the log and Terraform's own output.
func Write(log, output io.Writer, config Config) (Truth, error) {
	g := &generator{
		Config: config, random: rand.New(rand.NewPCG(config.Seed, 1)), truth: Truth{},
		log: bufio.NewWriterSize(log, 1<<20), output: bufio.NewWriter(output),
		now: time.Date(2026, 1, 5, 9, 0, 0, 0, time.UTC),
	}
	g.setDefaults()
	g.run()
	if err := g.log.Flush(); err != nil {
		return nil, fmt.Errorf("writing the log: %w", err)
	}
	if err := g.output.Flush(); err != nil {
		return nil, fmt.Errorf("writing the output: %w", err)
	}
	return g.truth, nil
}

// A generator simulates the run, so that its lines come in a possible order.
type generator struct {
	Config
	random      *rand.Rand
	truth       Truth
	log, output *bufio.Writer

	now     time.Time
	agenda  agenda
	planned int       // how many actions have been scheduled
	relayed time.Time // when the provider's last line reaches the log
	pid     int
}

func (g *generator) setDefaults() {
	if g.Types == 0 {
		g.Types = 4
	}
	if g.Parallelism == 0 {
		g.Parallelism = 10
	}
	if g.ID == nil {
		g.ID = func(int) string { return fmt.Sprintf("r-%010x", g.random.Uint64N(1<<40)) }
	}
	if g.Request == nil {
		g.Request = func(id, _ string) string { return "Name=" + id + "&Value=CANARY-value&Version=2014-11-06" }
	}
}

// between returns a random duration, in microseconds as clocks are.
func (g *generator) between(low, high time.Duration) time.Duration {
	return (low + time.Duration(g.random.Int64N(int64(high-low)))).Truncate(time.Microsecond)
}

func (g *generator) uuid() string {
	a, b := g.random.Uint64(), g.random.Uint64()
	return fmt.Sprintf("%08x-%04x-%04x-%04x-%012x", a>>32, a>>16&0xffff, a&0xffff, b>>48, b&(1<<48-1))
}

// after schedules an action.
func (g *generator) after(delay time.Duration, do func()) {
	g.planned++
	heap.Push(&g.agenda, action{g.now.Add(delay), g.planned, do})
}

// drain runs every scheduled action, and those that they schedule.
func (g *generator) drain() {
	for len(g.agenda) > 0 {
		next := heap.Pop(&g.agenda).(action)
		g.now = next.at
		next.do()
	}
}

type action struct {
	at    time.Time
	order int
	do    func()
}

type agenda []action

func (a agenda) Len() int      { return len(a) }
func (a agenda) Swap(i, j int) { a[i], a[j] = a[j], a[i] }
func (a agenda) Less(i, j int) bool {
	return a[i].at.Before(a[j].at) || a[i].at.Equal(a[j].at) && a[i].order < a[j].order
}
func (a *agenda) Push(x any) { *a = append(*a, x.(action)) }
func (a *agenda) Pop() any {
	last := (*a)[len(*a)-1]
	*a = (*a)[:len(*a)-1]
	return last
}
