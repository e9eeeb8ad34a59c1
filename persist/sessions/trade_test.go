package sessions_test

import (
	"context"
	"encoding/json"
	"math/rand/v2"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"moudserver/persist"
	"moudserver/persist/backend"
	"moudserver/persist/sessions"
)

// An economy plays one story: a purchase of 100 coins and a gift of 10 for ada, who
// then pays bob 30. A server that starts after a crash plays it again from the top.
type economy struct {
	node     *node
	ada, bob *holder
}

type purse struct {
	Coins int  `json:"coins"`
	Paid  bool `json:"paid"`
}

func parsePurse(text string) (p purse) {
	if text != "" {
		must(0, json.Unmarshal([]byte(text), &p))
	}
	return p
}

func (p purse) String() string { return string(must(json.Marshal(p))) }

func (e *economy) play(ctx context.Context) (err error) {
	if e.ada, err = e.node.load(ctx, "ada", true); err != nil {
		return err
	}
	if e.bob, err = e.node.load(ctx, "bob", true); err != nil {
		return err
	}
	ada, bob := parsePurse(e.ada.loaded), parsePurse(e.bob.loaded)
	if !must(e.ada.Granted(ctx, "order-1")) {
		ada.Coins += 100
		change := e.ada.change(ada.String())
		change.Purchase = "order-1"
		if err := e.ada.commit(change); err != nil {
			return err
		}
	}
	for _, message := range must(e.ada.Mail(ctx, 0)) {
		ada.Coins += parsePurse(string(message.Data)).Coins
		change := e.ada.change(ada.String())
		change.Message = message.ID
		if err := e.ada.commit(change); err != nil {
			return err
		}
	}
	if !ada.Paid {
		ada, bob = purse{ada.Coins - 30, true}, purse{bob.Coins + 30, true}
		if err := e.ada.commit(e.ada.change(ada.String()), e.bob.change(bob.String())); err != nil {
			return err
		}
	}
	if err := e.ada.release(ada.String()); err != nil {
		return err
	}
	return e.bob.release(bob.String())
}

func TestCrashAtEveryWriteOfAGrantAMessageAndATrade(t *testing.T) {
	const writes = 7 // two claims, the three changes, two releases
	for crash := range 2 * writes {
		inCluster(t, func(t *testing.T, c *cluster) {
			a, b := c.start(), c.start()
			b.succeed(b.Send(t.Context(), "ada", []byte(coins(10))))
			commits := 0
			a.onCommit(func(ctx context.Context, apply func() (backend.Rev, error)) (backend.Rev, error) {
				if commits++; commits <= crash/2 {
					return apply()
				}
				if crash%2 == 1 {
					must(apply())
				}
				return a.hang(ctx)
			})
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			defer cancel()
			if (&economy{node: a}).play(ctx) == nil {
				t.Fatalf("crash %d never happened", crash)
			}
			if ada, bob := parsePurse(b.get("ada")), parsePurse(b.get("bob")); ada.Paid != bob.Paid {
				t.Fatalf("crash %d left half a trade: %v and %v", crash, ada, bob)
			}
			b.succeed((&economy{node: b}).play(t.Context()))
			a.repair()
			time.Sleep(5 * time.Second)
			b.expect("ada", purse{80, true}.String())
			b.expect("bob", purse{30, true}.String())
		})
	}
}

func TestUnstoredTradeGoesWithTheNextSaveOfEitherSide(t *testing.T) {
	inCluster(t, func(t *testing.T, c *cluster) {
		a := c.start()
		ada, bob, cy := a.open("ada"), a.open("bob"), a.open("cy")
		a.succeed(sessions.StageChanges(ada.change(coins(-1)), bob.change(coins(1))))
		a.succeed(sessions.StageChanges(bob.change(coins(0)), cy.change(coins(1))))
		a.succeed(cy.release(coins(2)))
		a.expect("ada", coins(-1))
		a.expect("bob", coins(0))
		a.expect("cy", coins(2))
	})
}

func TestLosingOneSideOfAnUnstoredTradeEndsTheOther(t *testing.T) {
	inCluster(t, func(t *testing.T, c *cluster) {
		a, b := c.start(), c.start()
		a.deafen()
		ada, bob := a.open("ada"), a.open("bob")
		a.succeed(ada.save(coins(0)))
		synctest.Wait()
		b.succeed(b.Erase(t.Context(), "bob"))
		a.fail(ada.commit(ada.change(coins(5)), bob.change(coins(-5))), sessions.ErrEnded)
		bob.expectEnd(sessions.Erased)
		ada.expectEnd(sessions.Lost)
		if got := b.open("ada").loaded; got != coins(0) {
			t.Fatalf("loaded %s", got)
		}
	})
}

// Trades, saves and lost answers in random order: the stored coins always add up.
func TestCoinsAreConservedAfterEveryCommit(t *testing.T) {
	for seed := range uint64(20) {
		inCluster(t, func(t *testing.T, c *cluster) {
			a, auditor := c.start(), c.start()
			random, faults := rand.New(rand.NewPCG(seed, 1)), rand.New(rand.NewPCG(seed, 2))
			keys := []string{"a", "b", "c", "d"}
			var holders []*holder
			for _, key := range keys {
				holders = append(holders, a.open(key))
			}
			stored := func() (all []int, sum int) {
				for _, key := range keys {
					n := parsePurse(auditor.get(key)).Coins
					all, sum = append(all, n), sum+n
				}
				return all, sum
			}
			turn := make(chan struct{}, 1)
			a.onCommit(func(_ context.Context, apply func() (backend.Rev, error)) (rev backend.Rev, err error) {
				turn <- struct{}{}
				defer func() { <-turn }()
				time.Sleep(time.Duration(faults.IntN(20)) * time.Millisecond)
				fault := faults.IntN(5)
				if fault != 0 {
					rev, err = apply()
				}
				if all, sum := stored(); sum != 0 {
					t.Errorf("seed %d: the catalog holds %v", seed, all)
				}
				if fault < 2 {
					return 0, backend.ErrUncertain
				}
				return rev, err
			})
			purses := make([]int, len(keys))
			for range 100 {
				pair := random.Perm(len(keys))
				from, to := holders[pair[0]], holders[pair[1]]
				if random.IntN(2) == 0 {
					purses[pair[0]]--
					purses[pair[1]]++
					a.succeed(sessions.StageChanges(from.change(coins(purses[pair[0]])), to.change(coins(purses[pair[1]]))))
				} else {
					a.succeed(from.stage(coins(purses[pair[0]])))
				}
				from.FlushLater()
				time.Sleep(time.Duration(random.IntN(15)) * time.Millisecond)
			}
			time.Sleep(time.Minute)
			a.onCommit(nil)
			if all, _ := stored(); !slices.Equal(all, purses) {
				t.Fatalf("seed %d: the catalog holds %v, want %v", seed, all, purses)
			}
		})
	}
}

func TestMailReachesAHolderThatHearsNoNotices(t *testing.T) {
	inCluster(t, func(t *testing.T, c *cluster) {
		a, b := c.start(), c.start()
		a.deafen()
		h := a.open("ada")
		b.loseAnswer()
		b.fail(b.Send(t.Context(), "ada", []byte(`"hello"`)), backend.ErrUncertain)
		h.expectEnd("")
		if mail := must(h.Mail(t.Context(), 0)); !h.mail || len(mail) != 1 || string(mail[0].Data) != `"hello"` {
			t.Fatalf("told: %v; the mail is %v", h.mail, mail)
		}
	})
}

func TestFullMailQueueRefuses(t *testing.T) {
	inLoneServer(t, persist.Limits{}, func(t *testing.T, n *node) {
		for range sessions.MaxMail {
			n.succeed(n.Send(t.Context(), "ada", []byte("1")))
		}
		n.fail(n.Send(t.Context(), "ada", []byte("2")), sessions.ErrMailFull)
		n.succeed(n.Send(t.Context(), "ada/", []byte("2")))
		h := n.open("ada")
		change := h.change("{}")
		change.Message = 500
		n.succeed(h.commit(change))
		n.succeed(n.Send(t.Context(), "ada", []byte("3")))
		n.fail(n.Send(t.Context(), "ada", []byte("4")), sessions.ErrMailFull)
		if mail := must(h.Mail(t.Context(), 0)); len(mail) != sessions.MaxMail || string(mail[len(mail)-1].Data) != "3" {
			t.Fatalf("%d messages wait", len(mail))
		}
	})
}
