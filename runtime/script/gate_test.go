package script_test

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"moudserver/runtime/script"
)

// disk is a backend.Gate whose writes become durable, or are lost, when the test says so.
type disk struct {
	written, durable atomic.Uint64
	synced           chan error
}

func (d *disk) Mark() uint64             { return d.written.Load() }
func (d *disk) Durable(mark uint64) bool { return d.durable.Load() >= mark }

func (d *disk) Wait(_ context.Context, mark uint64) error {
	err := <-d.synced
	if err == nil {
		d.durable.Store(mark)
	}
	return err
}

func TestOutputWaitsForTheWritesBeforeIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := &disk{synced: make(chan error)}
		gate, sent := script.NewOutputGate(d), ""
		send := func(text string) { gate.Do(func() { sent += text }) }
		expect := func(want string) {
			t.Helper()
			if synctest.Wait(); sent != want {
				t.Fatalf("sent %q, want %q", sent, want)
			}
		}
		send("a")
		d.written.Add(1)
		send("b")
		send("c")
		d.written.Add(1)
		send("d")
		expect("a")
		d.synced <- nil
		expect("abc")
		d.synced <- errors.New("the writes are lost")
		send("e")
		expect("abc")
	})
}
