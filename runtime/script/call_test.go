package script_test

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"moudserver/persist"
	"moudserver/persist/backend"
	"moudserver/runtime/luau/vm"
	"moudserver/runtime/script"
)

func TestACallParksItsTaskOnlyUnderAFleet(t *testing.T) {
	for fleet, want := range map[bool][]string{false: {"returned", "next"}, true: {"next", "returned"}} {
		withRig(t, fleet, func(r *rig) {
			r.Go(func(t *vm.Thread) {
				r.note(script.Get(t, func(context.Context) (string, error) { return "returned", nil }))
			})
			r.note("next")
			r.Loop.Advance(0)
			r.expect(want...)
		})
	}
}

// slowRead takes half a second, or as long as its context allows.
func slowRead(ctx context.Context) (string, error) {
	return persist.ReadUnlessSlow(ctx, func(ctx context.Context) (string, error) {
		backend.Pause(ctx, 500*time.Millisecond)
		return "read", ctx.Err()
	})
}

func TestASlowReadHoldsUpOnlyItsTask(t *testing.T) {
	withRig(t, false, func(r *rig) {
		var group script.Group
		r.InGroup(&group, func() { r.Go(func(t *vm.Thread) { r.note(script.Get(t, slowRead)) }) })
		r.note("held for", r.Loop.Elapsed(), group.InStoreCall())
		r.Loop.Advance(0)
		r.note(group.InStoreCall(), group.Unfinished())
		r.expect("held for 10ms true", "read", "false 0")
	})
}

func TestASlowReadBlocksWhereItsTaskMayNotWait(t *testing.T) {
	withRig(t, false, func(r *rig) {
		r.Go(func(t *vm.Thread) {
			r.note(script.Call(t, func(ctx context.Context) error {
				return script.Callback(ctx, "a callback", func(t *vm.Thread) { r.note(script.Get(t, slowRead)) })
			}))
		})
		r.expect("read", "<nil>")
	})
}

func TestACallbackMayNotWait(t *testing.T) {
	for _, fleet := range []bool{false, true} {
		withRig(t, fleet, func(r *rig) {
			r.Go(func(t *vm.Thread) {
				r.note(script.Call(t, func(ctx context.Context) error {
					return script.Callback(ctx, "the function", func(t *vm.Thread) { r.Sleep(t, time.Second) })
				}))
			})
			r.Loop.Advance(0)
			r.expect("the function may not wait")
		})
	}
}

func TestWhatACancelledCallAcquiredIsUndone(t *testing.T) {
	for cancelAt, want := range map[time.Duration]string{500 * time.Millisecond: "undone at 1s", 1500 * time.Millisecond: "undone at 1.5s", time.Minute: "returned"} {
		withRig(t, true, func(r *rig) {
			task := r.Go(func(t *vm.Thread) {
				script.Check(t, script.Call(t, func(ctx context.Context) error {
					time.Sleep(time.Second)
					script.OnAbandon(ctx, func() { r.note("undone at", r.Loop.Elapsed()) })
					time.Sleep(time.Second)
					return nil
				}))
				r.note("returned")
			})
			r.After(cancelAt, task.Cancel)
			r.Loop.Advance(time.Hour)
			r.expect(want)
		})
	}
}

// update locks a row, takes a while to read it, and runs fn as its callback.
func (r *rig) update(t *vm.Thread, key string, read time.Duration, fn func(*vm.Thread)) error {
	return script.Call(t, func(ctx context.Context) error {
		hold, err := r.DB.Lock(ctx, backend.KindSave.Space("s").Ref(key))
		if err != nil {
			return err
		}
		defer hold.Unlock()
		time.Sleep(read)
		return script.Callback(hold, "update's function", fn)
	})
}

// The script thread waits for a row whose holder needs the script thread. The read ends
// between two milliseconds, so a waiter that polled would be late.
func TestABlockedCallRunsTheHoldersCallbackWhenItIsPosted(t *testing.T) {
	withRig(t, true, func(r *rig) {
		r.Go(func(t *vm.Thread) {
			script.Check(t, r.update(t, "b", 2500*time.Microsecond, func(*vm.Thread) { r.note("holder", r.Loop.Elapsed()) }))
		})
		synctest.Wait()
		r.Go(func(t *vm.Thread) {
			script.Check(t, r.update(t, "a", 0, func(t *vm.Thread) {
				script.Check(t, r.update(t, "b", 0, func(*vm.Thread) { r.note("waiter", r.Loop.Elapsed()) }))
			}))
		})
		r.Loop.Advance(0)
		r.expect("holder 2.5ms", "waiter 2.5ms")
	})
}

// While the script thread waits for b, the row passes to a second task, whose callback is
// posted during a wait for c inside the first one's.
func TestANestedWaitPassesOnTheWakeUp(t *testing.T) {
	withRig(t, true, func(r *rig) {
		space := backend.KindSave.Space("s")
		c, _ := r.DB.Lock(context.Background(), space.Ref("c"))
		time.AfterFunc(5*time.Millisecond, c.Unlock)
		r.Go(func(t *vm.Thread) {
			script.Check(t, script.Call(t, func(ctx context.Context) error {
				b, _ := r.DB.Lock(ctx, space.Ref("b"))
				time.Sleep(time.Millisecond)
				return script.Callback(b, "the function", func(t *vm.Thread) {
					b.Unlock()
					script.Check(t, r.update(t, "c", 0, func(*vm.Thread) {}))
				})
			}))
		})
		synctest.Wait()
		r.Go(func(t *vm.Thread) { script.Check(t, r.update(t, "b", time.Millisecond, func(*vm.Thread) {})) })
		synctest.Wait()
		r.Go(func(t *vm.Thread) {
			script.Check(t, r.update(t, "a", 0, func(t *vm.Thread) {
				r.note(r.update(t, "b", 0, func(*vm.Thread) {}), r.Loop.Elapsed())
			}))
		})
		r.Loop.Advance(0)
		r.expect("<nil> 5ms")
	})
}

func TestCallbacksThatNeedEachOthersRowsDoNotHang(t *testing.T) {
	withRig(t, true, func(r *rig) {
		for i, keys := range [][2]string{{"a", "b"}, {"b", "a"}} {
			r.Go(func(t *vm.Thread) {
				script.Check(t, r.update(t, keys[0], time.Duration(i+1)*time.Millisecond, func(t *vm.Thread) {
					r.note(keys[1], r.update(t, keys[1], 0, func(*vm.Thread) {}))
				}))
			})
		}
		r.Loop.Advance(0)
		r.expect(`a key "a" of "s" is being changed by a function that is itself waiting for this one`, "b <nil>")
	})
}

func TestAPanicInACallIsItsError(t *testing.T) {
	withRig(t, false, func(r *rig) {
		r.Go(func(t *vm.Thread) { r.note(script.Await(t, func(context.Context) error { panic("bug") })) })
		r.Loop.Advance(0)
		r.expect("internal error: bug")
	})
}
