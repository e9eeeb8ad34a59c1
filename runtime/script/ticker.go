package script

import (
	"time"

	"moudserver/runtime/luau/vm"
)

// A Ticker runs a generation's ticks. They fall on a fixed grid of times, but only those
// that were requested are run. So an idle world uses no CPU, and a virtual clock skips ahead.
type Ticker struct {
	Stepped *Signal // game.stepped

	scheduler *Scheduler
	timer     *Timer
	last      time.Duration // when the latest tick ran
	hooks     []func(dt float64)
}

func newTicker(s *Scheduler) *Ticker {
	k := &Ticker{Stepped: s.NewSignal("stepped"), scheduler: s}
	k.Stepped.Connected = k.Request
	return k
}

// OnTick has fn called in every tick that runs, after game.stepped.
func (k *Ticker) OnTick(fn func(dt float64)) { k.hooks = append(k.hooks, fn) }

// Request makes sure that the next tick runs. A hook that has work left calls it again.
func (k *Ticker) Request() {
	if k.timer == nil {
		due := k.next()
		k.last = max(k.last, due-k.scheduler.Config.Tick())
		k.timer = k.scheduler.at(due, func() { k.tick(due) })
	}
}

// UntilNext returns the time from now to the next tick.
func (k *Ticker) UntilNext() time.Duration { return k.next() - k.scheduler.Loop.Elapsed() }

func (k *Ticker) next() time.Duration {
	period := k.scheduler.Config.Tick()
	return k.scheduler.Loop.Elapsed().Truncate(period) + period
}

func (k *Ticker) tick(due time.Duration) {
	host := k.scheduler.Host
	began := host.Loop.Elapsed()
	dt := (began - k.last).Seconds()
	k.timer, k.last = nil, began
	if k.Stepped.Count() > 0 {
		k.Request() // first, so that a slow tick is followed at once and dt covers it
		k.Stepped.Fire(vm.Number(dt))
	}
	for _, hook := range k.hooks {
		hook(dt)
	}
	if host.Ticked != nil {
		host.Ticked(began-due, host.Loop.Elapsed()-began)
	}
}
