package vm

// Pause is a Yield that coroutines do not see. It suspends t and each thread whose
// script is resuming it, until Go resumes the Outermost. CanPause must be true.
func (t *Thread) Pause() {
	t.CheckYield()
	t.pausing = t.resumer != nil
	t.Yield()
}

// CanPause reports whether t and each thread whose script is resuming it could yield.
func (t *Thread) CanPause() bool {
	for t.resumer != nil && t.CanYield() {
		t = t.resumer
	}
	return t.CanYield()
}

// Outermost returns the thread that Go resumed to get to t.
func (t *Thread) Outermost() *Thread {
	for t.resumer != nil {
		t = t.resumer
	}
	return t
}

func (t *Thread) resumeFrom(resumer *Thread, args []Value) ([]Value, *Error) {
	outer := t.resumer // set if t is running already, which Resume refuses
	t.resumer = resumer
	results, err := t.Resume(args...)
	t.resumer = outer
	return results, err
}

// pauseWith propagates the Pause of co to t, which resumed it. Meanwhile the status
// of co is "normal". If t is closed while paused, so is co.
func (t *Thread) pauseWith(co *Thread) {
	resumed := false
	co.pausing, co.status = false, Running
	defer func() {
		if co.status = Suspended; !resumed {
			co.Close()
		}
	}()
	t.Pause()
	resumed = true
}
