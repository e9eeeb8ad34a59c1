package sessions_test

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"moudserver/persist"
	"moudserver/persist/backend"
	"moudserver/persist/sessions"
)

func addCoin(_ context.Context, old []byte) ([]byte, error) {
	var n int
	_, _ = fmt.Sscanf(string(old), `{"coins":%d}`, &n)
	return []byte(coins(n + 1)), nil
}

func TestHeldKeyRefusesOtherWriters(t *testing.T) {
	inCluster(t, func(t *testing.T, c *cluster) {
		a, b := c.start(), c.start()
		h := a.open("ada")
		a.succeed(h.save(coins(1)))
		time.Sleep(time.Minute)
		for n, want := range map[*node]error{a: persist.ErrOpen, b: persist.ErrInUse} {
			n.fail(n.tryOpen("ada"), want)
			n.fail(n.Set(t.Context(), "ada", []byte("1")), want)
			n.fail(n.Remove(t.Context(), "ada"), want)
			_, err := n.Update(t.Context(), "ada", addCoin)
			n.fail(err, want)
			_, err = n.Edit(t.Context(), "ada", addCoin)
			n.fail(err, want)
			_, err = n.Restore(t.Context(), "ada", 1)
			n.fail(err, want)
			n.expect("ada", coins(1))
			holders := must(sessions.Of(n.db).Holders(t.Context()))
			if len(holders) != 1 || holders[0].Key != "ada" || holders[0].Here != (n == a) || !holders[0].Beating {
				t.Fatalf("the holders are %+v", holders)
			}
		}
		h.expectEnd("")
		a.succeed(h.release(coins(2)))
		if next := b.open("ada"); next.loaded != coins(2) || next.LoadCount() != 2 || !next.CreatedAt().Equal(h.CreatedAt()) {
			t.Fatalf("loaded %s, as load %d", next.loaded, next.LoadCount())
		}
	})
}

func TestUpdatesFromManyServersAllCount(t *testing.T) {
	inCluster(t, func(t *testing.T, c *cluster) {
		var tasks sync.WaitGroup
		for range 2 {
			n := c.start()
			for range 20 {
				tasks.Go(func() { must(n.Update(t.Context(), "pot", addCoin)) })
			}
		}
		tasks.Wait()
		c.start().expect("pot", coins(40))
	})
}

func TestHandOver(t *testing.T) {
	for name, limit := range map[string]time.Duration{"with notices": 20 * time.Millisecond, "without": time.Second} {
		t.Run(name, func(t *testing.T) {
			inCluster(t, func(t *testing.T, c *cluster) {
				a, b := c.start(), c.start()
				if name == "without" {
					a.deafen()
				}
				first := a.open("ada")
				a.succeed(first.stage(coins(7)))
				synctest.Wait()
				began := time.Now()
				if second := b.take("ada"); second.loaded != coins(7) || time.Since(began) > limit {
					t.Fatalf("loaded %s after %v", second.loaded, time.Since(began))
				}
				first.expectEnd(sessions.HandedOver)
			})
		})
	}
}

func TestLateRequestSparesALaterSession(t *testing.T) {
	inCluster(t, func(t *testing.T, c *cluster) {
		a, b := c.start(), c.start()
		a.deafen()
		first := a.open("ada")
		synctest.Wait()
		arrived := make(chan *holder)
		go func() { arrived <- b.take("ada") }()
		synctest.Wait()
		a.succeed(first.release(coins(1))) // before it has read the request
		second := <-arrived
		third := a.take("ada")
		time.Sleep(10 * time.Second)
		second.expectEnd(sessions.HandedOver)
		third.expectEnd("")
		a.succeed(third.save(coins(2)))
	})
}

func TestTheLastServerToAskWins(t *testing.T) {
	inCluster(t, func(t *testing.T, c *cluster) {
		a, b, last := c.start(), c.start(), c.start()
		a.deafen()
		a.open("ada")
		synctest.Wait()
		outbid := make(chan error, 1)
		go func() {
			_, err := b.load(t.Context(), "ada", true)
			outbid <- err
		}()
		time.Sleep(100 * time.Millisecond)
		winner := last.take("ada")
		b.fail(<-outbid, sessions.ErrOutbid)
		time.Sleep(10 * time.Second)
		winner.expectEnd("")
	})
}

func TestCancelledLoadWithdrawsItsRequest(t *testing.T) {
	inCluster(t, func(t *testing.T, c *cluster) {
		a, b := c.start(), c.start()
		a.deafen()
		h := a.open("ada")
		synctest.Wait()
		ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
		defer cancel()
		_, err := b.load(ctx, "ada", true)
		b.fail(err, context.DeadlineExceeded)
		time.Sleep(10 * time.Second)
		h.expectEnd("")
	})
}

func TestDeadServersKeysAreFreeInFourSeconds(t *testing.T) {
	for _, handOver := range []bool{false, true} {
		inCluster(t, func(t *testing.T, c *cluster) {
			a, b := c.start(), c.start()
			a.succeed(a.open("ada").save(coins(3)))
			a.open("bob")
			time.Sleep(5*time.Second + time.Millisecond) // just after a heartbeat
			a.stall()
			died := time.Now()
			h, err := b.load(t.Context(), "ada", handOver)
			for errors.Is(err, persist.ErrInUse) {
				time.Sleep(100 * time.Millisecond)
				h, err = b.load(t.Context(), "ada", handOver)
			}
			b.succeed(err)
			b.set("bob", coins(1))
			if h.loaded != coins(3) || time.Since(died) > 4*time.Second {
				t.Fatalf("loaded %s after %v", h.loaded, time.Since(died))
			}
		})
	}
}

func TestPausedHolderLosesAndNeverOverwrites(t *testing.T) {
	inCluster(t, func(t *testing.T, c *cluster) {
		a, b := c.start(), c.start()
		busy, idle := a.open("ada"), a.open("bob")
		arrive := a.delay()
		a.fail(busy.save(coins(1)), backend.ErrUncertain)
		b.succeed(b.take("ada").release(coins(100)))
		b.set("bob", coins(200))
		a.fail(arrive(), backend.ErrConflict)
		a.repair()
		time.Sleep(time.Second)
		busy.expectEnd(sessions.Lost)
		idle.expectEnd(sessions.Lost)
		a.fail(idle.save(coins(2)), sessions.ErrEnded)
		b.expect("ada", coins(100))
		b.expect("bob", coins(200))
	})
}

func TestOutageEndsNoSession(t *testing.T) {
	inCluster(t, func(t *testing.T, c *cluster) {
		a, b := c.start(), c.start()
		h := a.open("ada")
		b.open("bob")
		a.stall()
		b.stall()
		a.fail(h.save(coins(5)), persist.ErrTimeout)
		time.Sleep(time.Minute)

		// The newcomers are back first: one that sat through the outage, then one that did not.
		b.repair()
		time.AfterFunc(2500*time.Millisecond, a.repair)
		b.fail(b.tryOpen("ada"), persist.ErrInUse)
		time.Sleep(time.Second)
		b.expect("ada", coins(5))

		a.stall()
		time.Sleep(time.Minute)
		time.AfterFunc(time.Second, a.repair)
		b.fail(c.start().tryOpen("ada"), persist.ErrInUse)
		h.expectEnd("")
	})
}

func TestHungHeartbeatsAreNotDeath(t *testing.T) {
	t.Run("it still answers", func(t *testing.T) {
		inCluster(t, func(t *testing.T, c *cluster) {
			a, b := c.start(), c.start()
			a.loseHeartbeats()
			h := a.open("ada")
			a.succeed(h.stage(coins(4)))
			time.Sleep(time.Minute)
			_, err := b.Edit(t.Context(), "ada", addCoin)
			b.fail(err, persist.ErrInUse)
			if got := b.take("ada").loaded; got != coins(4) {
				t.Fatalf("loaded %s", got)
			}
			h.expectEnd(sessions.HandedOver)
		})
	})
	t.Run("it only saves", func(t *testing.T) {
		inCluster(t, func(t *testing.T, c *cluster) {
			a, b := c.start(), c.start()
			h := a.open("ada")
			a.stall(backend.KindServer)
			time.Sleep(time.Minute)
			var saves sync.WaitGroup
			saves.Go(func() {
				for i := range 10 {
					time.Sleep(time.Second)
					a.succeed(h.save(coins(i)))
				}
			})
			b.fail(b.tryOpen("ada"), persist.ErrInUse)
			b.fail(b.Set(t.Context(), "ada", []byte("1")), persist.ErrInUse)
			saves.Wait()
			h.expectEnd("")
		})
	})
}

func TestSecondLoadDuringATakeoverIsRefused(t *testing.T) {
	inCluster(t, func(t *testing.T, c *cluster) {
		a, b := c.start(), c.start()
		a.open("ada")
		a.stall()
		first := make(chan *holder, 1)
		go func() { first <- b.take("ada") }()
		for range 8 {
			time.Sleep(500 * time.Millisecond)
			_, err := b.load(t.Context(), "ada", true)
			b.fail(err, persist.ErrOpen)
		}
		b.succeed((<-first).save(coins(1)))
	})
}

func TestUnansweredClaimLeavesNoLock(t *testing.T) {
	for _, late := range []bool{false, true} {
		inCluster(t, func(t *testing.T, c *cluster) {
			a, b := c.start(), c.start()
			a.loseAnswer()
			arrive := func() error { return backend.ErrConflict }
			if late {
				arrive = a.delay()
			}
			ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
			defer cancel()
			_, err := a.load(ctx, "ada", true)
			a.fail(err, backend.ErrUncertain)
			a.repair()
			time.Sleep(time.Second)
			a.fail(arrive(), backend.ErrConflict)
			b.open("ada")
		})
	}
}

func TestUnansweredSaveIsNeverAppliedOverALaterOne(t *testing.T) {
	inCluster(t, func(t *testing.T, c *cluster) {
		a := c.start()
		h := a.open("ada")
		a.succeed(h.save(coins(1)))

		arrive := a.delay()
		a.fail(h.save(coins(2)), backend.ErrUncertain)
		a.succeed(h.stage(coins(1)))
		a.repair()
		a.succeed(h.Flush(t.Context()))
		a.fail(arrive(), backend.ErrConflict)
		a.expect("ada", coins(1))

		a.loseAnswer()
		a.fail(h.save(coins(3)), backend.ErrUncertain)
		a.repair()
		a.succeed(h.save(coins(1)))
		a.expect("ada", coins(1))
		h.expectEnd("")
	})
}

func TestRetriedReleaseSparesALaterEdit(t *testing.T) {
	inCluster(t, func(t *testing.T, c *cluster) {
		a, b := c.start(), c.start()
		h := a.open("ada")
		a.loseAnswer()
		a.fail(h.release(coins(1)), backend.ErrUncertain)
		must(b.Edit(t.Context(), "ada", addCoin))
		a.repair()
		a.succeed(h.Flush(t.Context()))
		h.expectEnd(sessions.Released)
		b.expect("ada", coins(2))
		if versions := must(b.Versions(t.Context(), "ada")); len(versions) != 1 {
			t.Fatalf("the versions are %v", versions)
		}
	})
}

// Each run cancels the caller at one more of its commits, before or after that applies.
func TestCancellingAtAnyStepLeavesNothingStuck(t *testing.T) {
	for step := range 6 {
		inCluster(t, func(t *testing.T, c *cluster) {
			a, b := c.start(), c.start()
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			commits := 0
			a.onCommit(func(_ context.Context, apply func() (backend.Rev, error)) (backend.Rev, error) {
				if commits++; commits <= step/2 {
					return apply()
				}
				a.onCommit(nil)
				if step%2 == 1 {
					_, _ = apply()
				}
				cancel()
				return 0, backend.ErrUncertain
			})
			want := "{}"
			if h, err := a.load(ctx, "ada", true); err == nil {
				want = coins(1)
				a.succeed(h.stage(want))
				_ = h.Flush(ctx)
				h.BeginRelease(sessions.Released)
				_ = h.Flush(ctx)
			}
			time.Sleep(time.Second)
			if got := b.open("ada").loaded; got != want || ctx.Err() == nil {
				t.Fatalf("step %d: loaded %s, want %s; the caller's state is %v", step, got, want, ctx.Err())
			}
		})
	}
}

func TestRejoinWaitsForTheRelease(t *testing.T) {
	inCluster(t, func(t *testing.T, c *cluster) {
		a := c.start()
		h := a.open("ada")
		a.stall()
		a.succeed(h.stage(coins(9)))
		h.BeginRelease(sessions.Released)
		h.FlushLater()
		time.AfterFunc(time.Second, a.repair)
		if got := a.open("ada").loaded; got != coins(9) {
			t.Fatalf("loaded %s", got)
		}
	})
}

func TestCloseReleasesOrSaysWhatItCouldNotSave(t *testing.T) {
	inCluster(t, func(t *testing.T, c *cluster) {
		a, b := c.start(), c.start()
		h := a.open("ada")
		a.succeed(h.stage(coins(1)))
		a.succeed(a.db.Close())
		h.expectEnd(sessions.Shutdown)
		a.fail(a.tryOpen("bob"), sessions.ErrClosing)
		if got := b.open("ada").loaded; got != coins(1) {
			t.Fatalf("loaded %s", got)
		}
		b.stall()
		b.fail(b.db.Close(), persist.ErrTimeout)
	})
}
