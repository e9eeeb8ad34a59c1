package scene

import (
	"fmt"

	"moudserver/runtime/luau/vm"
	"moudserver/runtime/players"
	"moudserver/runtime/tree"
	"moudserver/runtime/wire"
)

// remote is what a Remote or RemoteFunction has beyond its properties.
type remote struct {
	onInvoke vm.Value
	source   tree.Value   // the accepts property, as it was last parsed
	accepts  tree.Accepts // and what it says
	warned   bool
}

const onInvokeName = "onServerInvoke"

// maxCalls is how many of one player's invocations may wait for an answer.
const maxCalls = 256

func (n *node) asRemote() *remote {
	if n.remote == nil {
		n.remote = &remote{}
	}
	return n.remote
}

// Request gives a client's message to the handlers of its target.
func (s *Scene) Request(p *players.Player, target *tree.Instance, m wire.Message) error {
	n := s.node(target)
	switch m.Kind {
	case wire.Click:
		n.signals[onActivated].Fire(PlayerObject(p))
		return nil
	case wire.Submit:
		n.signals[onSubmitted].Fire(PlayerObject(p), vm.String(m.Text))
		return nil
	}

	args, err := s.DecodeArguments(append(make([]vm.Value, 0, 4), PlayerObject(p)), p, m.Args)
	if err != nil {
		return err
	}
	refusal := n.checkArguments(p, args[1:])
	switch {
	case m.Kind == wire.Invoke:
		n.invoke(p, m.Call, args, refusal)
	case refusal == "":
		n.signals[onServerPlayer].Fire(args...)
		if signal := n.signals[onServer]; signal.Count() > 0 && p.Body() != nil {
			signal.Fire(append([]vm.Value{s.wrap(p.Body())}, args[1:]...)...)
		}
	}
	return nil
}

// checkArguments says why the remote does not accept the arguments, or returns "". Only
// the first refusal is logged, so that a client cannot flood the log.
func (n *node) checkArguments(p *players.Player, args []vm.Value) string {
	r := n.asRemote()
	if source := n.Get(tree.PropAccepts); source != r.source {
		r.source = source
		r.accepts, _ = tree.ParseAccepts(string(source.(tree.String))) // the property has checked it
	}
	why := mismatch(r.accepts, args)
	if why != "" && !r.warned {
		r.warned = true
		n.scene.env.Warn(fmt.Sprintf("%s refused a message from player %s: %s (it will not report any more)", n.describe(), p.ID, why))
	}
	return why
}

// invoke answers a call exactly once, however its handler ends. The text of a
// script's error goes to the log, and not to the client.
func (n *node) invoke(p *players.Player, call uint64, args []vm.Value, refusal string) {
	handler := n.asRemote().onInvoke
	switch {
	case refusal != "":
	case handler.IsNil():
		refusal = "the RemoteFunction has no " + onInvokeName
	case p.Calls >= maxCalls:
		refusal = fmt.Sprintf("%d calls already wait for an answer", maxCalls)
	}
	if refusal != "" {
		p.Send(wire.FailureFrame(call, refusal), false)
		return
	}
	n.scene.env.Go(func(t *vm.Thread) {
		e := encoder{answering: n}
		var answer []byte
		p.Calls++
		defer func() {
			if p.Calls--; answer == nil {
				answer = wire.FailureFrame(call, "the server's handler ended without an answer")
			}
			p.Send(answer, e.unsent)
		}()
		results := t.Call(handler, args...)
		e.viewer = p.Audience()
		e.encode(t, results)
		answer = wire.ResultFrame(call, e.text)
	})
}

func checkOnInvoke(t *vm.Thread, v vm.Value) vm.Value {
	if !v.IsNil() && !v.IsFunction() {
		t.Errorf("RemoteFunction.%s takes function, got %s", onInvokeName, v.TypeName())
	}
	return v
}

func init() {
	addMember(tree.RemoteFunction, onInvokeName, member{
		get: func(n *node) vm.Value { return n.asRemote().onInvoke },
		set: func(t *vm.Thread, n *node, v vm.Value) { n.asRemote().onInvoke = checkOnInvoke(t, v) },
	})
	addMethod(tree.Remote, "fireClient", func(t *vm.Thread, n *node) int {
		p := CheckPlayer(t, 2)
		if n.checkReplicated(t); !n.VisibleTo(p.Audience()) {
			t.Errorf("%s is in another player's gui, so %s cannot hear it", n.describe(), p.Name)
		}
		n.fireAt(t, p, t.Args()[2:])
		return 0
	})
	addMethod(tree.Remote, "fireAllClients", func(t *vm.Thread, n *node) int {
		n.checkReplicated(t)
		stage, args := n.scene.stage, t.Args()[1:]
		if owner := stage.Viewer(n.Audience()); owner != nil {
			n.fireAt(t, owner, args)
			return 0
		}
		// One frame serves everyone but those whose own gui the arguments name.
		var common encoder
		common.encode(t, args)
		special := map[*players.Player]bool{}
		for _, audience := range common.private {
			if owner := stage.Viewer(audience); !special[owner] {
				special[owner] = true
				n.fireAt(t, owner, args)
			}
		}
		stage.Broadcast(n.fireFrame(common.text), special)
		return 0
	})
}

func (n *node) checkReplicated(t *vm.Thread) {
	if n.Audience() == nil {
		t.Errorf("%s is in a server-only container, so no player can hear it", n.describe())
	}
}

func (n *node) fireAt(t *vm.Thread, p *players.Player, args []vm.Value) {
	p.Send(n.fireFrame(EncodeArguments(t, p, args)), true)
}

func (n *node) fireFrame(args []byte) []byte {
	n.Mention()
	return wire.FireFrame(uint64(n.ID()), args)
}
