package vm

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// A heapGauge measures the scripts' memory as the growth of the process's heap and stacks.
type heapGauge struct {
	limit            int64
	exempt           func() int64
	closeUnreachable func() bool // closes the coroutines that a collection found unreachable, and reports whether there were any
	baseline         int64       // the least that the process has used
	ceiling          int64       // growth, garbage included, above which it is worth collecting
	over             bool        // the last collection left more than the limit
	retry            time.Time   // while over, when to collect again
	samples          [2]metrics.Sample
}

func newHeapGauge(limit int64, exempt func() int64) heapGauge {
	g := heapGauge{limit: limit, exempt: exempt, ceiling: limit}
	if exempt == nil {
		g.exempt = func() int64 { return 0 }
	}
	if limit > 0 {
		g.samples[0].Name = "/memory/classes/heap/objects:bytes"
		g.samples[1].Name = "/memory/classes/heap/stacks:bytes"
		g.baseline = max(g.total()-g.exempt(), 0)
	}
	return g
}

func (g *heapGauge) total() int64 {
	metrics.Read(g.samples[:])
	return int64(g.samples[0].Value.Uint64() + g.samples[1].Value.Uint64())
}

func (g *heapGauge) growth() int64 {
	total := g.total()
	g.baseline = min(g.baseline, total)
	return total - g.baseline
}

// fits reports whether the scripts may have more bytes. Only a collection can
// tell, so it forces one when the heap looks full.
func (g *heapGauge) fits(more int64) bool {
	if g.limit == 0 || more > g.limit {
		return g.limit == 0
	}
	if used := g.growth() + more; used <= g.ceiling || used-g.exempt() <= g.ceiling {
		g.over = false
		return true
	}
	began := time.Now()
	if g.over && began.Before(g.retry) {
		return false
	}
	if runtime.GC(); g.closeUnreachable() {
		runtime.GC()
	}
	live := g.growth() - g.exempt()
	// The first check over the limit stops a task, whose memory the next may find free.
	// From the second in a row the result is cached for a while, to avoid constant collections.
	if g.retry = began; g.over {
		g.retry = time.Now().Add(4 * time.Since(began))
	}
	g.over, g.ceiling = live > g.limit, max(g.limit, live+g.limit/8)
	if g.over {
		g.ceiling = g.limit
	}
	return live+more <= g.limit
}

// minHeap is the least that TuneCollector lets the heap grow to between collections.
const minHeap = 16 << 20

// TuneCollector has the process collect less often while its heap is small.
// go-lua allocates for each arithmetic result, so at Go's own minimum of 4 MB a
// busy script spends a quarter of its time collecting. From half of minHeap up,
// the target is Go's usual one. Call it once.
func TuneCollector() {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	percent := 0
	var tune func(struct{})
	tune = func(struct{}) {
		metrics.Read(live)
		const goMinimum = 4 << 20 // which Go scales by the percentage
		wanted := min(max(minHeap*100/max(int(live[0].Value.Uint64()), 1)-100, 100), minHeap*100/goMinimum)
		if wanted -= wanted % 50; wanted != percent {
			percent = wanted
			debug.SetGCPercent(percent)
		}
		runtime.AddCleanup(new(*int), tune, struct{}{}) // runs after the next collection
	}
	tune(struct{}{})
}
